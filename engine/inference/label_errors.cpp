#include "engine/inference/label_errors.h"

#include <algorithm>
#include <cmath>

#include "engine/inference/scaled_inverse.h"

namespace sortal {
namespace {

constexpr size_t kModelDraws = 400;
constexpr size_t kMostClassesDrawn = 32;
// X is an average over rows, so a sample will do if it has enough of the smallest class.
constexpr double kFewestRowsRelabelled = 2048;
constexpr double kMostRowsRelabelled = 32768;
constexpr double kRowsOfSmallestClass = 100;
// A score is a slope, which says little far from the estimate, as when a rare value's log odds are drawn.
constexpr float kLargestShift = 4;
constexpr double kSureMembership = 1 - 1e-5;

class Relabeller {
 public:
  Relabeller(const Model& model, const Uncertainty& uncertainty, Random random)
      : model_(model), scores_(uncertainty.scores()), classes_(model.classes()) {
    const std::vector<double> draws = uncertainty.draw_errors(kModelDraws, random);
    const size_t size = scores_.parameters();
    errors_.resize(draws.size());
    for (size_t at = 0; at < draws.size(); ++at)
      errors_[at % size * kModelDraws + at / size] = static_cast<float>(draws[at]);
  }

  // For each draw: N, and then M.
  size_t slots() const { return kModelDraws * 2 * classes_ * classes_; }

  void add(const RowBeliefs& some, double* sums) const {
    std::vector<double> own(scores_.own_size());
    std::vector<float> by_cells(classes_ * kModelDraws);
    std::vector<float> by_all(by_cells.size());
    for (size_t row = 0; row < some.size(); ++row) {
      const std::span<const double> posterior = some.posterior(row);
      const bool gated = some.term_count > 0;
      std::ranges::fill(by_cells, 0.0F);
      for (size_t k = 0; k < classes_ && posterior[some.modal[row]] < kSureMembership; ++k) {
        float* shifts = &by_cells[k * kModelDraws];
        scores_.own_scores(some.cells(), row, 1, k, own.data());
        for (size_t i = 0; i < own.size(); ++i) shift(scores_.places(k)[i], own[i], shifts);
        if (k > 0) shift((k - 1) * scores_.terms(), 1, shifts);
      }
      by_all = by_cells;
      for (size_t k = 1; k < classes_; ++k) {
        for (size_t term = 1; term < some.term_count; ++term)
          shift((k - 1) * some.term_count + term, some.terms_of(row)[term], &by_all[k * kModelDraws]);
      }
      // A label goes by the cells alone, and so by the classes' shares in place of the row's prior.
      for (size_t k = 0; k < classes_; ++k) {
        const double odds =
            gated ? posterior[k] / (some.prior(row)[k] + 1e-300) * model_.shaping.statistics.mass(k) : posterior[k];
        const auto log_odds = static_cast<float>(std::log(odds + 1e-30));
        const auto share = static_cast<float>(posterior[k]);
        for (size_t at = k * kModelDraws; at < (k + 1) * kModelDraws; ++at) {
          by_cells[at] = log_odds + std::clamp(by_cells[at], -kLargestShift, kLargestShift);
          by_all[at] = share * std::exp(std::clamp(by_all[at], -kLargestShift, kLargestShift));
        }
      }
      add_row(some.cells().weight(row), posterior, by_cells, by_all, sums);
    }
  }

 private:
  void shift(size_t parameter, double score, float* shifts) const {
    if (parameter == ParameterScores::kFixed) return;
    const float* errors = &errors_[parameter * kModelDraws];
    for (size_t draw = 0; draw < kModelDraws; ++draw) shifts[draw] += static_cast<float>(score) * errors[draw];
  }

  void add_row(double weight, std::span<const double> posterior, std::span<const float> label_scores,
               std::span<const float> odds, double* sums) const {
    for (size_t draw = 0; draw < kModelDraws; ++draw, sums += 2 * classes_ * classes_) {
      size_t modal = 0;
      double sum = 0;
      for (size_t k = 0; k < classes_; ++k) {
        modal = label_scores[k * kModelDraws + draw] > label_scores[modal * kModelDraws + draw] ? k : modal;
        sum += odds[k * kModelDraws + draw];
      }
      const double factor = weight / sum;
      for (size_t k = 0; k < classes_; ++k) {
        sums[modal * classes_ + k] += factor * odds[k * kModelDraws + draw];
        sums[(classes_ + modal) * classes_ + k] += weight * posterior[k];
      }
    }
  }

  const Model& model_;
  const ParameterScores& scores_;
  size_t classes_;
  std::vector<float> errors_;  // [parameter][draw]
};

}  // namespace

std::vector<double> label_error_covariance(const FittedRows& rows, const Uncertainty& uncertainty, Random random) {
  const size_t classes = rows.model.classes();
  if (!uncertainty.known() || classes == 1 || classes > kMostClassesDrawn) return {};
  const Statistics& sizes = rows.model.shaping.statistics;
  const double wanted =
      std::clamp(kRowsOfSmallestClass * rows.model.mass() / (sizes.mass(sizes.by_mass().back()) + kTrace),
                 kFewestRowsRelabelled, kMostRowsRelabelled);
  const Relabeller relabeller(rows.model, uncertainty, random);
  const std::vector<double> sums = rows.sum(some_rows(rows.rows, static_cast<size_t>(wanted)), relabeller.slots(),
                                            [&](const RowBeliefs& some, double* own) { relabeller.add(some, own); });
  const size_t size = classes * classes;
  std::vector<double> errors;
  for (size_t draw = 0; draw < kModelDraws; ++draw) {
    const std::span<const double> tables = std::span(sums).subspan(draw * 2 * size, 2 * size);
    // A draw under which some class wins no row would give no estimate.
    const std::vector<double> weights = inverse_transpose(tables.first(size), classes);
    for (size_t at = 0; at < weights.size(); ++at) {
      double& error = errors.emplace_back();
      for (size_t s = 0; s < classes; ++s) {
        const size_t cell = s * classes + at % classes;
        error += weights[s * classes + at / classes] * (tables[cell] - tables[size + cell]);
      }
    }
  }
  std::vector<double> covariance(size * size);
  add_outer_products(errors, size, static_cast<double>(size) / static_cast<double>(errors.size()), covariance);
  for (size_t at = 0; at < covariance.size(); ++at) {
    if (at % size > at / size) covariance[at] = covariance[at % size * size + at / size];
  }
  return covariance;
}

}  // namespace sortal
