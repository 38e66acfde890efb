#include "engine/predict/categorical_distribution.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sortal {
namespace {

// Whether the classes differ along the ranks far more than in other ways. Were the values mere names, the means of the
// ranks would hold about 1 / (values - 1) of the chi-square between classes, and their share would be beta.
bool bears_out_order(const ColumnSet& set, const CategoricalFeature& feature, std::span<const uint32_t> ranks) {
  constexpr double kLeastNats = 3;  // By Chernoff's bound; names pass less than once in a hundred.
  const double* all = &set.background.total.of(0)[feature.slot];
  const double cells = all[feature.values];
  const double mean = std::inner_product(ranks.begin(), ranks.end(), all, 0.0) / cells;
  double variance = 0;
  for (size_t code = 0; code < ranks.size(); ++code) variance += all[code] / cells * std::pow(ranks[code] - mean, 2);
  double along = 0;
  double chi_square = 0;
  double classes = 0;
  for (size_t k = 0; k < set.statistics.classes(); ++k) {
    const double* counts = &set.statistics.of(k)[feature.slot];
    const double own = counts[feature.values];
    if (own < 1) continue;
    // Classes count alike, so that one large class cannot pass for many.
    classes += 1;
    along += std::pow(std::inner_product(ranks.begin(), ranks.end(), counts, 0.0) / own - mean, 2) / variance;
    for (size_t code = 0; code < ranks.size(); ++code)
      chi_square += all[code] > 0 ? std::pow(counts[code] / own - all[code] / cells, 2) * cells / all[code] : 0;
  }
  const double freedom = feature.values - 1;
  const double usual = 1 / freedom;
  const double share = std::min(along / chi_square, 1 - 1e-9);
  const double divergence = usual * std::log(usual / share) + (1 - usual) * std::log((1 - usual) / (1 - share));
  return classes > 1 && share > usual && (classes - 1) * freedom / 2 * divergence > kLeastNats;
}

}  // namespace

CategoricalDistribution::CategoricalDistribution(std::span<const PartSource> parts, size_t column, bool ordered)
    : feature_(parts[0].set->schema().categorical()[parts[0].set->schema().columns()[column].categories]),
      class_stride_(in_background(parts, column) ? 0 : feature_.values + 1) {
  const std::vector<uint32_t>& ranks = parts[0].set->schema().columns()[column].ranks;
  if (ranks.size() > 2 && (ordered || bears_out_order(*parts[0].set, feature_, ranks))) ranks_ = ranks;
  modes_.resize(class_stride_ == 0 ? 1 : parts.size());
  cumulative_.resize(modes_.size() * (feature_.values + 1));
  const Background& background = parts[0].set->background;
  Marginal overall;
  for (const double count : background.total.of(0).subspan(feature_.slot, feature_.values))
    overall.probabilities.push_back((background.columns[column].flat ? 0 : count) + 0.5);
  for (size_t k = 0; k < modes_.size(); ++k)
    CategoricalDistribution::set_part(
        k, parts[k].set->by_class(column) ? parts[k].marginal(parts[k].set->structure.roles[column]) : overall);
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

void CategoricalDistribution::set_part(size_t k, Marginal marginal) {
  const std::vector<double>& odds = marginal.probabilities;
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
  if (!ranks_.empty()) {
    const std::vector<double> probabilities = answer(members).probabilities;
    const double mean = std::inner_product(probabilities.begin(), probabilities.end(), ranks_.begin(), 0.0);
    return static_cast<double>(std::find(ranks_.begin(), ranks_.end(), std::lround(mean)) - ranks_.begin());
  }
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
