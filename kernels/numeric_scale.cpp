#include "kernels/numeric_scale.h"

#include <algorithm>
#include <cmath>

namespace sortal {

namespace {

constexpr double kSpikeShare = 0.2;
constexpr double kSpikeOverNext = 4;  // A spike is this many times as common as any other value.
constexpr size_t kMostBins = 15;

// The distinct values of a sample, in rising order, with their weights.
class Distribution {
 public:
  struct Value {
    double value;
    double weight;
  };

  Distribution(std::span<const double> values, std::span<const double> weights) {
    std::vector<Value> all;
    for (size_t i = 0; i < values.size(); ++i) {
      const double weight = weights.empty() ? 1 : weights[i];
      if (!std::isnan(values[i]) && weight > 0) all.push_back({values[i], weight});
    }
    std::sort(all.begin(), all.end(), [](const Value& a, const Value& b) { return a.value < b.value; });
    for (const Value& item : all) {
      if (values_.empty() || values_.back().value != item.value) values_.push_back({item.value, 0});
      values_.back().weight += item.weight;
      weight_ += item.weight;
    }
  }

  bool empty() const { return values_.empty(); }
  double weight() const { return weight_; }
  double lowest() const { return values_.front().value; }

  std::optional<double> take_spike() {
    if (values_.size() < 2) return {};
    const auto top = std::max_element(values_.begin(), values_.end(),
                                      [](const Value& a, const Value& b) { return a.weight < b.weight; });
    const bool alone = std::all_of(values_.begin(), values_.end(), [&](const Value& other) {
      return &other == &*top || top->weight >= kSpikeOverNext * other.weight;
    });
    if (!alone || top->weight < kSpikeShare * weight_) return {};
    const double spike = top->value;
    weight_ -= top->weight;
    values_.erase(top);
    return spike;
  }

  double quantile(double share) const { return values_[position(share)].value; }

  // Halfway between the quantile and the next value, if there is one.
  std::optional<double> cut_above(double share) const {
    const size_t at = position(share);
    if (at + 1 == values_.size()) return {};
    return values_[at].value / 2 + values_[at + 1].value / 2;
  }

 private:
  size_t position(double share) const {
    double below = 0;
    size_t at = 0;
    while (at + 1 < values_.size() && (below += values_[at].weight) < share * weight_) ++at;
    return at;
  }

  std::vector<Value> values_;
  double weight_ = 0;
};

// The standard deviation that a normal would have with the same quartiles, or wider quantiles where those are tied.
template <class Transform>
double robust_spread(const Distribution& distribution, Transform transform) {
  constexpr std::pair<double, double> kTails[] = {{0.25, 1.349}, {0.1, 2.563}, {0.01, 4.653}, {0, 6}};
  for (const auto& [tail, deviations] : kTails) {
    const double width = transform(distribution.quantile(1 - tail)) - transform(distribution.quantile(tail));
    if (width > 0) return width / deviations;
  }
  return 0;
}

}  // namespace

double NumericScale::standard(double value) const {
  const double linear = std::clamp((value - centre) * (1 / spread), -1e300, 1e300);
  if (std::abs(linear) <= kLinearSpreads) return linear;
  return std::copysign(kLinearSpreads * (1 + std::log(std::abs(linear) / kLinearSpreads)), linear);
}

double NumericScale::value_of(double standard) const {
  if (std::abs(standard) <= kLinearSpreads) return centre + spread * standard;
  return centre + spread * std::copysign(kLinearSpreads * std::exp(std::abs(standard) / kLinearSpreads - 1), standard);
}

NumericScale settle_scale(const NumericRange& range, std::span<const double> values, std::span<const double> weights) {
  NumericScale scale;
  scale.range = range;
  Distribution distribution(values, weights);
  if (distribution.empty()) {
    const double ends[] = {range.low, range.high};
    distribution = Distribution(ends, {});
  }
  scale.spike = distribution.take_spike();
  scale.centre = distribution.quantile(0.5);
  scale.spread = std::max(robust_spread(distribution, [](double x) { return x; }), range.precision);

  // Over a narrow range the logarithm is a straight line, and its code would repeat the normal one.
  scale.has_log = range.low >= 0 && range.high > 1.1 * range.low;
  if (scale.has_log) {
    scale.log_shift = range.low > 0 ? 0 : range.precision / 2;
    const auto logarithm = [&](double x) { return std::log(x + scale.log_shift); };
    scale.log_centre = logarithm(scale.centre);
    scale.log_spread =
        std::max(robust_spread(distribution, logarithm), logarithm(scale.centre + range.precision) - scale.log_centre);
  }

  const auto bins = static_cast<size_t>(std::clamp(std::cbrt(distribution.weight()), 2.0, double{kMostBins}));
  for (size_t bin = 1; bin < bins; ++bin) {
    const std::optional<double> cut = distribution.cut_above(static_cast<double>(bin) / static_cast<double>(bins));
    if (!cut) break;
    const auto standard = static_cast<float>(scale.standard(*cut));
    if (scale.cuts.empty() || standard > scale.cuts.back()) scale.cuts.push_back(standard);
  }
  return scale;
}

}  // namespace sortal
