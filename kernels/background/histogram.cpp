#include "kernels/background/histogram.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "kernels/base/special_functions.h"

namespace sortal {

namespace {

// Histograms are made rare beforehand. Otherwise three bins would be the shortest account of two small groups.
constexpr double kRarityNats = 8;

double flat_nats(double weight, double places) { return weight > 0 ? weight * std::log(places / weight) : 0; }

// Cuts where the likelihood gains most, then keeps the cuts that pay for themselves and those below them.
// Lengths here lack the term N ln N, which all histograms share.
class Cutter {
 public:
  explicit Cutter(std::span<const NumericPiece> pieces)
      : pieces_(pieces),
        finest_(pieces.size() + 1),
        weights_(2 * pieces.size()),
        ratios_(2 * pieces.size()),
        floor_(2 * pieces.size(), 1e-300) {
    for (size_t i = 0; i < pieces.size(); ++i)
      finest_[i + 1] = finest_[i] + flat_nats(pieces[i].weight, pieces[i].places);
  }

  // Appends the bins for the pieces from `first` up to `end`, and returns their length.
  double add_bins(size_t first, size_t end, std::vector<NumericPiece>& bins) {
    NumericPiece whole = pieces_[first];
    for (size_t i = first + 1; i < end; ++i) whole.extend(pieces_[i]);
    const double uncut = flat_nats(whole.weight, whole.places);
    // Two bits of the tree, the place of the cut, and the share of one side.
    const double price = 2 * std::numbers::ln2 + std::log(static_cast<double>(std::max<size_t>(end - first - 1, 1))) +
                         std::log1p(whole.weight * std::numbers::pi / 2) / 2;
    // Chance alone leaves the finest histogram about half a nat ahead for each piece.
    const double hoped = finest_[end] - finest_[first] + static_cast<double>(end - first) / 4;
    if (end - first > 1 && hoped + price < uncut) {
      const size_t before = bins.size();
      const size_t cut = best_cut(first, end);
      double nats = price + add_bins(first, cut, bins);
      nats += add_bins(cut, end, bins);
      if (nats < uncut) return nats;
      bins.resize(before);
    }
    bins.push_back(whole);
    return uncut;
  }

 private:
  size_t best_cut(size_t first, size_t end) {
    const size_t cuts = end - first - 1;
    // Both sides are summed from their own end: places differ by too many orders to be subtracted.
    NumericPiece left;
    NumericPiece right;
    for (size_t i = 0; i < cuts; ++i) {
      left.extend(pieces_[first + i]);
      right.extend(pieces_[end - 1 - i]);
      weights_[i] = left.weight;
      ratios_[i] = left.weight / left.places;
      weights_[2 * cuts - 1 - i] = right.weight;
      ratios_[2 * cuts - 1 - i] = right.weight / right.places;
    }
    map_sum(Function::kLog, ratios_.data(), floor_.data(), std::span(ratios_).first(2 * cuts));
    for (size_t i = 0; i < cuts; ++i) ratios_[i] = weights_[i] * ratios_[i] + weights_[cuts + i] * ratios_[cuts + i];
    return first + 1 + static_cast<size_t>(std::max_element(ratios_.data(), ratios_.data() + cuts) - ratios_.data());
  }

  std::span<const NumericPiece> pieces_;
  std::vector<double> finest_;  // The length up to each piece, were every piece a bin for nothing.
  std::vector<double> weights_, ratios_, floor_;
};

// Raises each valley to the lower of its rims, if that takes more than a little of the weight. A bin of a value or two
// is a heap, such as of round numbers, and no rim.
std::vector<double> without_valleys(std::span<const NumericPiece> bins, double total) {
  constexpr double kDeepestValley = 0.02;
  constexpr double kPlacesOfARim = 2.5;
  const auto height = [&](size_t i) { return bins[i].places < kPlacesOfARim ? 0 : bins[i].weight / bins[i].places; };
  std::vector<double> weights(bins.size());
  std::transform(bins.begin(), bins.end(), weights.begin(), [](const NumericPiece& bin) { return bin.weight; });
  std::vector<double> raised = weights;
  double rim = 0;
  double rim_weight = 0;
  double filling = 0;

  for (size_t left = 0, right = bins.size() - 1; left < right;) {
    const size_t lower = height(left) < height(right) ? left++ : right--;
    rim = std::max(rim, height(lower));
    rim_weight += weights[lower];
    // A far, small peak would take much filling, but speaks for no more than its own rows.
    const double added = std::clamp(rim * bins[lower].places - weights[lower], 0.0, rim_weight);
    raised[lower] += added;
    filling += added;
  }
  return filling > kDeepestValley * total ? raised : weights;
}

}  // namespace

FittedDensity fit_histogram(std::span<const NumericPiece> pieces) {
  std::vector<NumericPiece> bins;
  FittedDensity fitted;
  fitted.nats = kRarityNats + Cutter(pieces).add_bins(0, pieces.size(), bins);
  double total = 0;
  for (const NumericPiece& bin : bins) total += bin.weight;
  fitted.nats -= flat_nats(total, 1);
  const std::vector<double> weights = without_valleys(bins, total);
  const double raised = std::accumulate(weights.begin(), weights.end(), 0.0);
  NumericDensity& density = fitted.density;
  density.edges.push_back(bins.front().low);
  for (size_t i = 0; i < bins.size(); ++i) {
    if (bins[i].weight > 0) fitted.nats += bins[i].weight * std::log(bins[i].weight / weights[i] * raised / total);
    density.edges.push_back(bins[i].high);
    density.shares.push_back((weights[i] + 0.5) / (raised + static_cast<double>(bins.size()) / 2));
    density.levels.push_back(std::log(density.shares.back()) - std::log(bins[i].places));
  }
  density.slopes.resize(bins.size());
  return fitted;
}

}  // namespace sortal
