#include "engine/predict/categorical_distribution.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sortal {
namespace {

// Polynomials of the ranks, of degrees 0, 1 and 2, that are orthonormal under these shares.
std::vector<std::vector<double>> rank_contrasts(std::span<const uint32_t> ranks, std::span<const double> shares) {
  const auto product = [&](const std::vector<double>& a, const std::vector<double>& b) {
    double sum = 0;
    for (size_t code = 0; code < shares.size(); ++code) sum += shares[code] * a[code] * b[code];
    return sum;
  };
  std::vector<std::vector<double>> contrasts;
  for (int degree = 0; degree < 3; ++degree) {
    std::vector<double> own;
    for (const uint32_t rank : ranks) own.push_back(std::pow(rank, degree));
    for (const std::vector<double>& lower : contrasts) {
      const double along = product(own, lower);
      for (size_t code = 0; code < own.size(); ++code) own[code] -= along * lower[code];
    }
    const double length = std::sqrt(product(own, own));
    for (double& value : own) value /= length;
    contrasts.push_back(std::move(own));
  }
  return contrasts;
}

// Whether the classes differ along the ranks far more than in other ways. Were the values mere names, each contrast
// would hold as much of the chi-square between classes as any other, and the share of the first would be beta. Where
// enough contrasts remain, the second is left out: classes of people who like the ends of a scale say nothing against
// it.
bool bears_out_order(const ColumnSet& set, const CategoricalFeature& feature, std::span<const uint32_t> ranks) {
  constexpr double kLeastNats = 3;  // In Chernoff's bound; names pass less than once in a hundred.
  const auto shares_in = [&](std::span<const double> sums) {
    std::vector<double> shares;
    for (const double count : sums.subspan(feature.slot, feature.values))
      shares.push_back((count + kTrace) / sums[feature.slot + feature.values]);
    return shares;
  };
  const std::vector<double> all = shares_in(set.background.total.of(0));
  const std::vector<std::vector<double>> contrasts = rank_contrasts(ranks, all);
  const bool without_second = feature.values > 4;
  double along = 0;
  double chi_square = 0;
  double classes = 0;
  for (size_t k = 0; k < set.statistics.classes(); ++k) {
    if (set.statistics.of(k)[feature.slot + feature.values] < 1) continue;
    const std::vector<double> own = shares_in(set.statistics.of(k));
    const auto square = [&](size_t degree) {
      return std::pow(std::inner_product(own.begin(), own.end(), contrasts[degree].begin(), 0.0), 2);
    };
    // A small class counts less, being noisy. A large one counts no more, so that it cannot pass for many.
    const double weight = std::min(
        set.statistics.mass(k) * static_cast<double>(set.statistics.classes()) / set.background.total.mass(0), 1.0);
    classes += weight;
    along += weight * square(1);
    for (size_t code = 0; code < all.size(); ++code)
      chi_square += weight * std::pow(own[code] - all[code], 2) / all[code];
    chi_square -= without_second ? weight * square(2) : 0;
  }
  const double freedom = feature.values - (without_second ? 2 : 1);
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
