#include "engine/predict/categorical_distribution.h"

#include <algorithm>
#include <cmath>

namespace sortal {

CategoricalDistribution::CategoricalDistribution(const ColumnSet& set, size_t column, uint32_t feature)
    : feature_(set.schema().categorical()[feature]),
      class_stride_(set.roles[column] == kBackground ? 0 : feature_.values + 1) {
  const Statistics& statistics = class_stride_ == 0 ? set.background.total : set.statistics;
  const bool flat = class_stride_ == 0 && set.background.columns[column].flat;
  cumulative_.reserve(statistics.classes() * (feature_.values + 1));
  for (size_t k = 0; k < statistics.classes(); ++k) {
    const size_t first = cumulative_.size();
    cumulative_.push_back(0);
    for (const double count : statistics.of(k).subspan(feature_.slot, feature_.values)) {
      cumulative_.push_back(cumulative_.back() + (flat ? 0 : count) + 0.5);
    }
    const double all = cumulative_.back();
    for (size_t i = first; i < cumulative_.size(); ++i) cumulative_[i] /= all;
    modes_.push_back(mode_of(k));
  }
}

CategoricalDistribution::Mode CategoricalDistribution::mode_of(size_t k) const {
  size_t best = 0;
  double next = 0;
  for (size_t code = 1; code < feature_.values; ++code) {
    next = std::max(next, std::min(probability(k, code), probability(k, best)));
    if (probability(k, code) > probability(k, best)) best = code;
  }
  return {best, probability(k, best) - next};
}

void CategoricalDistribution::set_class(size_t k, std::span<const double> odds) {
  // Probabilities are differences of these sums, so none may be lost in rounding.
  constexpr double kLeastOdds = 1e-14;
  const std::span<double> sums = std::span(cumulative_).subspan(k * class_stride_, odds.size() + 1);
  for (size_t code = 0; code < odds.size(); ++code) sums[code + 1] = sums[code] + std::max(odds[code], kLeastOdds);
  const double all = sums.back();
  for (double& sum : sums) sum /= all;
  modes_[k] = mode_of(k);
}

double CategoricalDistribution::value(const Block& block, size_t row) const {
  const uint32_t cell = code(block, row);
  return cell == feature_.values ? NAN : static_cast<double>(cell);
}

// Dividing a membership by the cell's probability in that class takes the cell out of it.
double CategoricalDistribution::surprise(const Block& block, size_t row, std::span<const double> /*log_shares*/,
                                         Memberships members) const {
  const uint32_t cell = code(block, row);
  double inverse = 0;
  for (const auto& [k, share] : members) inverse += share / probability(k, cell);
  return std::log(inverse);
}

Answer CategoricalDistribution::answer(Memberships members) const {
  Answer answer;
  answer.probabilities.resize(feature_.values);
  for (const auto& [k, share] : members) {
    for (size_t code = 0; code < feature_.values; ++code) answer.probabilities[code] += share * probability(k, code);
  }
  return answer;
}

double CategoricalDistribution::best_guess(Memberships members) const {
  if (class_stride_ == 0) return static_cast<double>(modes_[0].code);
  // A class's mode stands if all the other classes together cannot make up its lead.
  for (const auto& [k, share] : members) {
    if (share * modes_[k].lead > 1 - share) return static_cast<double>(modes_[k].code);
  }
  return static_cast<double>(answer(members).most_probable());
}

double CategoricalDistribution::draw(size_t k, Random& random) const {
  // A binary search with no branch, since a random one could not be predicted.
  const double uniform = random.uniform();
  size_t code = 0;
  for (size_t count = feature_.values; count > 1; count -= count / 2) {
    code += below(k, code + count / 2) <= uniform ? count / 2 : 0;
  }
  return static_cast<double>(code);
}

}  // namespace sortal
