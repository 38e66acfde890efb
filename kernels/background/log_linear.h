// Poisson regression of a few counts on a few terms, by Newton's method.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>
#include "kernels/base/cholesky.h"

namespace sortal {

// The log of a count's expectation is its offset plus a weighted sum of terms. Term 0 is the constant 1.
struct LogLinearProblem {
  std::vector<double> counts;
  std::vector<double> offsets;
  std::vector<double> terms;  // [term][count]

  const double* term(size_t number) const { return terms.data() + number * counts.size(); }
};

class LogLinearFit {
 public:
  static constexpr size_t kMostTerms = 12;

  // Starts from weighted least squares on the logs of the counts. The problem must outlive the fit.
  LogLinearFit(const LogLinearProblem& problem, std::span<const int> terms);

  // Takes at most this many steps.
  void improve(int steps);

  // Without the constant.
  std::span<const int> terms() const { return std::span(terms_).subspan(1, size_ - 1); }
  const std::vector<double>& expected() const { return expected_; }
  // Half the deviance: how much shorter the counts would be under their own frequencies.
  double misfit() const { return misfit_; }

  // Estimates of how far the misfit would fall with one more term, or rise with one less. They follow improve().
  double gain_with(int term) const;
  double loss_without(int term) const;
  void add(int term);
  void remove(int term);

 private:
  using Vector = std::array<double, kMostTerms>;

  std::span<double> used(Vector& vector) const { return std::span(vector).first(size_); }
  void start();
  void factorise(const double* weights);
  double evaluate(const Vector& coefficients);

  const LogLinearProblem* problem_;
  size_t size_ = 1;
  std::array<int, kMostTerms> terms_{};
  Vector coefficients_{};
  Cholesky information_;
  Vector unsettled_{};  // The gradient, solved by its lower factor.
  std::vector<double> logs_, expected_, residuals_;
  mutable std::vector<double> scratch_;
  double saturated_ = 0;
  double misfit_ = 0;
};

}  // namespace sortal
