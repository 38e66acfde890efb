#include "kernels/rows/numeric_scale.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sortal {

namespace {

constexpr double kLeastSpikeRows = 12;  // Fewer are no evidence that a value is special.
constexpr double kSpikeOverNext = 4;    // A spike is this many times as common as any other value.
constexpr size_t kMostBins = 15;
constexpr double kDenseRows = 25;
// Chance and mild skew make the densest stretch of a column up to about this much denser than its spread suggests.
constexpr double kDenseByChance = 3;
constexpr size_t kMostTies = 16;
constexpr double kTieOverNeighbours = 2;
constexpr double kTieNats = 9;  // The evidence that a value is more common than its neighbours.

// A heap is spread over the stretch that holds this many times its rows. It stays a tie if that would blur the classes,
// in spreads, or if it is so few steps that the tie saves little.
constexpr double kHeapReach = 3;
constexpr double kWidestHeap = 0.3;
constexpr double kFewestHeapSteps = 30;

// A value that is far more common than its neighbours, and the stretch that it would be spread over.
struct Heap {
  double value, weight, low, high;
};

// The distinct values of a sample, in rising order, with their weights.
class Distribution {
 public:
  struct Value {
    double value;
    double weight;
  };

  Distribution(std::span<const double> values, std::span<const double> weights) {
    std::vector<Value> all;
    all.reserve(values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      const double weight = weights.empty() ? 1 : weights[i];
      if (!std::isnan(values[i]) && weight > 0) all.push_back({values[i], weight});
    }
    const auto by_value = [](const Value& a, const Value& b) { return a.value < b.value; };
    if (!std::is_sorted(all.begin(), all.end(), by_value)) std::sort(all.begin(), all.end(), by_value);
    values_.reserve(all.size());
    for (const Value& item : all) {
      if (values_.empty() || values_.back().value != item.value) values_.push_back({item.value, 0});
      values_.back().weight += item.weight;
      weight_ += item.weight;
    }
  }

  bool empty() const { return values_.empty(); }
  double weight() const { return weight_; }

  std::optional<double> take_spike() {
    if (values_.size() < 2) return {};
    const auto top = std::max_element(values_.begin(), values_.end(),
                                      [](const Value& a, const Value& b) { return a.weight < b.weight; });
    const bool alone = std::all_of(values_.begin(), values_.end(), [&](const Value& other) {
      return &other == &*top || top->weight >= kSpikeOverNext * other.weight;
    });
    if (!alone || top->weight < std::min(kLeastSpikeRows, weight_ / 5)) return {};
    const double spike = top->value;
    weight_ -= top->weight;
    values_.erase(top);
    return spike;
  }

  // The commonest first.
  std::vector<Heap> heaps() const {
    std::vector<Heap> found;
    for (size_t at = 0; at < values_.size(); ++at) {
      const double weight = values_[at].weight;
      if (weight <= kTieOverNeighbours) continue;
      double around = 1;
      for (size_t other = at < 2 ? 0 : at - 2; other < std::min(at + 3, values_.size()); ++other) {
        if (other != at) around = std::max(around, values_[other].weight);
      }
      if (weight > kTieOverNeighbours * around && weight * std::log(weight / around) - weight + around > kTieNats)
        found.push_back(heap_at(at));
    }
    std::ranges::stable_sort(found, std::greater(), &Heap::weight);
    return found;
  }

  double quantile(double share) const {
    double below = 0;
    for (const Value& item : values_) {
      below += item.weight;
      if (below >= share * weight_) return item.value;
    }
    return values_.back().value;
  }

  // The standard deviation of a normal that is as dense at its peak as these values are anywhere, apart from ties.
  // `stretch(low, high)` is the length of an interval.
  template <class Stretch>
  double densest_spread(std::span<const double> ties, Stretch stretch) const {
    const double share = std::clamp(kDenseRows / weight_, 1.0 / 16, 0.25);
    const auto weight_at = [&](size_t at) {
      const bool tied =
          values_[at].weight > kTieOverNeighbours && std::binary_search(ties.begin(), ties.end(), values_[at].value);
      return tied ? 1 : values_[at].weight;
    };
    double shortest = INFINITY;
    double within = 0;
    for (size_t low = 0, high = 1; high < values_.size(); ++high) {
      within += weight_at(high);
      for (; within >= share * weight_ && low < high; within -= weight_at(++low)) {
        shortest = std::min(shortest, stretch(values_[low].value, values_[high].value));
      }
    }
    return shortest / (share * std::sqrt(2 * std::numbers::pi));
  }

  // Cuts halfway between values, for at most this many bins of about equal weight. A value that would fill a bin has
  // one to itself, and the other values share the rest.
  std::vector<double> cuts(size_t bins) const {
    const double heavy = weight_ / static_cast<double>(bins);
    double light_weight = weight_;
    double light_bins = static_cast<double>(bins);
    for (const Value& item : values_) {
      if (item.weight < heavy) continue;
      light_weight -= item.weight;
      light_bins -= 1;
    }
    const double full = std::max(light_weight / std::max(light_bins, 1.0), heavy / 4);
    std::vector<double> cuts;
    double filled = 0;
    for (size_t at = 0; at + 1 < values_.size() && cuts.size() + 1 < kMostBins; ++at) {
      const Value& item = values_[at];
      const Value& next = values_[at + 1];
      filled += item.weight;
      const bool beside_heavy = std::max(item.weight, next.weight) >= heavy;
      if (!beside_heavy && filled + next.weight / 2 < full) continue;
      cuts.push_back(item.value / 2 + next.value / 2);
      filled = beside_heavy ? 0 : filled - full;
    }
    return cuts;
  }

 private:
  Heap heap_at(size_t at) const {
    const auto [value, weight] = values_[at];
    size_t low = at;
    size_t high = at;
    for (double within = weight; within < kHeapReach * weight && high - low + 1 < values_.size();) {
      const bool down =
          high + 1 == values_.size() || (low > 0 && value - values_[low - 1].value < values_[high + 1].value - value);
      within += values_[down ? --low : ++high].weight;
    }
    return {value, weight, values_[low].value, values_[high].value};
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

// Heaps say how values were recorded, and nothing of their classes. A code that paid heed to them would win over one
// that did not, whatever the classes, so no code does.
void settle_grain(std::span<const Heap> heaps, NumericScale& scale) {
  double weight = 0;
  for (const Heap& heap : heaps) {
    const double width = scale.standard(heap.high) - scale.standard(heap.low);
    const double log_width =
        scale.has_log ? scale.standard_logarithm(heap.high) - scale.standard_logarithm(heap.low) : width;
    if (std::min(width, log_width) > kWidestHeap || heap.high - heap.low < kFewestHeapSteps * scale.range.precision) {
      if (scale.ties.size() < kMostTies) scale.ties.push_back(heap.value);
      continue;
    }
    weight += heap.weight;
    scale.grain = std::lerp(scale.grain, std::min(width, kWidestHeap), heap.weight / weight);
    scale.log_grain = std::lerp(scale.log_grain, std::min(log_width, kWidestHeap), heap.weight / weight);
  }
  std::ranges::sort(scale.ties);
}

}  // namespace

double NumericScale::standard(double value) const {
  const double linear = std::clamp((value - centre) * (1 / spread), -1e300, 1e300);
  if (std::abs(linear) <= kLinearSpreads) return linear;
  return std::copysign(kLinearSpreads * (1 + std::log(std::abs(linear) / kLinearSpreads)), linear);
}

double NumericScale::value_of(double standard, bool logarithm) const {
  if (logarithm) return std::exp(log_centre + log_spread * standard) - log_shift;
  if (std::abs(standard) <= kLinearSpreads) return centre + spread * standard;
  return centre + spread * std::copysign(kLinearSpreads * std::exp(std::abs(standard) / kLinearSpreads - 1), standard);
}

double NumericScale::standard_logarithm(double value) const {
  return (std::log(std::max(kLeastWithLogarithm, value + log_shift)) - log_centre) / log_spread;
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
  const std::vector<Heap> heaps = distribution.heaps();
  std::vector<double> heaped(heaps.size());
  std::ranges::transform(heaps, heaped.begin(), &Heap::value);
  std::ranges::sort(heaped);
  scale.centre = distribution.quantile(0.5);
  scale.spread = std::max(robust_spread(distribution, [](double x) { return x; }), range.precision);
  const auto class_width = [&](double spread, auto stretch) {
    return std::clamp(kDenseByChance * distribution.densest_spread(heaped, stretch) / spread, 1e-6, 1.0);
  };
  scale.width = class_width(scale.spread, [](double low, double high) { return high - low; });

  // Over a narrow range the logarithm is a straight line, and its code would repeat the normal one.
  scale.has_log = range.low >= 0 && range.high > 1.1 * range.low;
  if (scale.has_log) {
    // Within one step of zero, a density times the step is far from a probability.
    scale.log_shift = std::max(range.precision - range.low, 0.0);
    const auto logarithm = [&](double x) { return std::log(x + scale.log_shift); };
    scale.log_centre = logarithm(scale.centre);
    scale.log_spread =
        std::max(robust_spread(distribution, logarithm), logarithm(scale.centre + range.precision) - scale.log_centre);
    // Where it matters the interval is short, and this is close to the difference of the logarithms.
    scale.log_width = class_width(scale.log_spread, [&](double low, double high) {
      return (high - low) / (low / 2 + high / 2 + scale.log_shift);
    });
  }

  settle_grain(heaps, scale);

  const auto bins = static_cast<size_t>(std::clamp(std::cbrt(distribution.weight()), 2.0, double{kMostBins}));
  for (const double cut : distribution.cuts(bins)) {
    const auto standard = static_cast<float>(scale.standard(cut));
    if (scale.cuts.empty() || standard > scale.cuts.back()) scale.cuts.push_back(standard);
  }
  return scale;
}

}  // namespace sortal
