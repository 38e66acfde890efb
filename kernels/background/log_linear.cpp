#include "kernels/background/log_linear.h"

#include <algorithm>
#include <cmath>

namespace sortal {

namespace {

constexpr double kConvergedNats = 0.05;
constexpr int kMostHalvings = 6;
// A term is taken to lie in the span of the others if less than this share of its square is left beside them.
constexpr double kIndependence = 1e-11;
constexpr double kWildestLog = 300;

// Four running sums, which the compiler keeps in vector lanes.
double dot_product(const double* a, const double* b, size_t size) {
  double sums[4] = {};
  size_t i = 0;
  for (; i + 4 <= size; i += 4) {
    for (size_t lane = 0; lane < 4; ++lane) sums[lane] += a[i + lane] * b[i + lane];
  }
  for (; i < size; ++i) sums[0] += a[i] * b[i];
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

}  // namespace

LogLinearFit::LogLinearFit(const LogLinearProblem& problem, std::span<const int> terms)
    : problem_(&problem),
      size_(terms.size() + 1),
      logs_(problem.counts.size()),
      expected_(logs_.size()),
      residuals_(logs_.size()),
      scratch_(logs_.size()) {
  std::copy(terms.begin(), terms.end(), terms_.begin() + 1);
  start();
}

void LogLinearFit::start() {
  constexpr double kTraceCount = 0.2;
  const size_t size = logs_.size();
  saturated_ = 0;
  for (size_t i = 0; i < size; ++i) {
    const double count = problem_->counts[i];
    expected_[i] = count > 0 ? count : kTraceCount;
    const double log_count = std::log(expected_[i]);
    saturated_ += count * (log_count - 1);
    residuals_[i] = expected_[i] * (log_count - problem_->offsets[i]);
  }
  factorise(expected_.data());
  for (size_t j = 0; j < size_; ++j) coefficients_[j] = dot_product(residuals_.data(), problem_->term(terms_[j]), size);
  information_.solve_lower(used(coefficients_));
  information_.solve_upper(used(coefficients_));
  misfit_ = evaluate(coefficients_);
}

// A trace on the diagonal keeps a term that depends on the others where it is.
void LogLinearFit::factorise(const double* weights) {
  const size_t size = logs_.size();
  std::vector<double> matrix(size_ * size_);
  for (size_t j = 0; j < size_; ++j) {
    const double* term = problem_->term(terms_[j]);
    for (size_t i = 0; i < size; ++i) scratch_[i] = weights[i] * term[i];
    for (size_t k = 0; k <= j; ++k)
      matrix[j * size_ + k] = dot_product(scratch_.data(), problem_->term(terms_[k]), size);
    matrix[j * (size_ + 1)] = matrix[j * (size_ + 1)] * (1 + kIndependence) + 1e-200;
  }
  information_ = {matrix, size_};
}

// The constant is set so that the expected counts have the right sum, which spares steps and cannot overflow.
double LogLinearFit::evaluate(const Vector& coefficients) {
  const size_t size = logs_.size();
  const std::vector<double>& counts = problem_->counts;
  std::copy(problem_->offsets.begin(), problem_->offsets.end(), logs_.begin());
  for (size_t j = 1; j < size_; ++j) {
    const double* term = problem_->term(terms_[j]);
    const double coefficient = coefficients[j];
    for (size_t i = 0; i < size; ++i) logs_[i] += coefficient * term[i];
  }
  const double top = *std::max_element(logs_.begin(), logs_.end());
  for (size_t i = 0; i < size; ++i) expected_[i] = std::exp(std::max(logs_[i] - top, -kWildestLog));
  const double* ones = problem_->term(0);
  const double total = dot_product(counts.data(), ones, size);
  const double factor = total / dot_product(expected_.data(), ones, size);
  const double log_factor = std::log(factor);
  for (size_t i = 0; i < size; ++i) {
    logs_[i] = logs_[i] - top + log_factor;
    expected_[i] *= factor;
    residuals_[i] = counts[i] - expected_[i];
  }
  const double misfit = saturated_ + total - dot_product(counts.data(), logs_.data(), size);
  return std::isnan(misfit) ? INFINITY : misfit;
}

void LogLinearFit::improve(int steps) {
  for (;; --steps) {
    factorise(expected_.data());
    Vector step{};
    for (size_t j = 0; j < size_; ++j)
      step[j] = dot_product(residuals_.data(), problem_->term(terms_[j]), logs_.size());
    information_.solve_lower(used(step));
    unsettled_ = step;
    if (steps == 0 || !(dot_product(step.data(), step.data(), size_) / 2 > kConvergedNats)) return;
    information_.solve_upper(used(step));
    for (int halvings = 0;; ++halvings) {
      Vector tried = coefficients_;
      for (size_t j = 0; j < size_; ++j) tried[j] += step[j];
      const double misfit = evaluate(tried);
      if (misfit < misfit_) {
        misfit_ = misfit;
        coefficients_ = tried;
        break;
      }
      if (halvings == kMostHalvings) {
        evaluate(coefficients_);
        return;
      }
      for (double& part : step) part /= 2 + 2 * halvings;
    }
  }
}

// Rao's score test.
double LogLinearFit::gain_with(int term) const {
  const size_t size = logs_.size();
  const double* values = problem_->term(term);
  for (size_t i = 0; i < size; ++i) scratch_[i] = expected_[i] * values[i];
  Vector shared{};
  for (size_t j = 0; j < size_; ++j) shared[j] = dot_product(scratch_.data(), problem_->term(terms_[j]), size);
  information_.solve_lower(used(shared));
  const double square = dot_product(scratch_.data(), values, size);
  const double rest = square - dot_product(shared.data(), shared.data(), size_);
  if (!(rest > 100 * kIndependence * square)) return 0;
  double score = dot_product(residuals_.data(), values, size);
  for (size_t j = 0; j < size_; ++j) score -= shared[j] * unsettled_[j];
  return score * score / rest / 2;
}

// Wald's test.
double LogLinearFit::loss_without(int term) const {
  const size_t at = std::find(terms_.begin(), terms_.end(), term) - terms_.begin();
  Vector unit{};
  unit[at] = 1;
  information_.solve_lower(used(unit));
  const double variance = dot_product(unit.data(), unit.data(), size_);
  return variance > 0 ? coefficients_[at] * coefficients_[at] / variance / 2 : 0;
}

void LogLinearFit::add(int term) {
  terms_[size_] = term;
  coefficients_[size_++] = 0;
}

void LogLinearFit::remove(int term) {
  size_ = std::remove(terms_.begin(), terms_.begin() + static_cast<ptrdiff_t>(size_), term) - terms_.begin();
  start();
}

}  // namespace sortal
