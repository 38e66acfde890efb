#include "kernels/background/numeric.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/background/curve.h"
#include "kernels/background/histogram.h"
#include "kernels/background/pieces.h"
#include "kernels/length.h"

namespace sortal {

namespace {

// Straight pieces of this width lose about one nat in all against a normal curve.
double curve_width(double weight) { return std::min(0.4, std::sqrt(std::sqrt(40 / weight))); }

// A cut that misses a jump in the density loses in proportion to the rows.
double histogram_width(double weight) { return std::min(curve_width(weight) / 3, 500 / weight); }

// A shape that stops at an end of the values must say where, to within the gap between rows there.
double end_nats(std::span<const NumericPiece> pieces, double end) {
  constexpr double kReach = 0.5;
  NumericPiece near;
  for (const NumericPiece& piece : pieces) {
    if (std::min(std::abs(piece.low - end), std::abs(piece.high - end)) < kReach) near.extend(piece);
  }
  return std::log1p(std::min(near.weight, near.places));
}

// Gives the ties their shares, and one row's share to the values that were never seen.
void add_ties(FittedDensity& shape, const NumericScale& scale, const NumericProfile& profile, double others) {
  NumericDensity& density = shape.density;
  const double places = (profile.extent().high - profile.extent().low) / scale.range.precision;
  double total = others + 0.5;
  for (size_t tie = 0; tie < scale.ties.size(); ++tie) {
    const double weight = profile.tie_weight(tie);
    if (weight == 0) continue;
    density.ties.push_back(scale.ties[tie]);
    density.tie_shares.push_back(weight);
    shape.nats += std::log1p(std::min(places, 1e300));
    total += weight + 0.5;
  }
  std::vector<double> counts = density.tie_shares;
  counts.push_back(others);
  shape.nats += code_nats(counts);

  density.beyond = 1 / (total + 1);
  for (double& share : density.tie_shares) share = (share + 0.5) * density.beyond;
  const double kept = (others + 0.5) * density.beyond;
  for (double& share : density.shares) share *= kept;
  for (double& level : density.levels) level += std::log(kept);
}

FittedDensity fit_shape(const NumericScale& scale, const NumericProfile& profile) {
  std::vector<double> holes;
  for (size_t tie = 0; tie < scale.ties.size(); ++tie) {
    if (profile.tie_weight(tie) > 0) holes.push_back(scale.ties[tie]);
  }
  if (scale.spike) holes.insert(std::upper_bound(holes.begin(), holes.end(), *scale.spike), *scale.spike);
  double weight = 0;
  for (size_t cell = 0; cell < profile.cells(); ++cell) weight += profile.weight(cell);

  const NumericAxis axis(scale);
  const std::vector<NumericPiece> pieces = cut_pieces(axis, profile, holes, histogram_width(weight));
  FittedDensity shape = fit_histogram(pieces);
  if (weight > 0) {
    FittedDensity curve = fit_curve(axis, profile.extent(), join_pieces(pieces, curve_width(weight)));
    if (curve.nats < shape.nats) shape = std::move(curve);
    shape.nats += std::numbers::ln2 + end_nats(pieces, pieces.front().low) + end_nats(pieces, pieces.back().high);
  }
  add_ties(shape, scale, profile, weight);
  return shape;
}

}  // namespace

double bins_entropy(const CategoricalFeature& bins, std::span<const double> total) {
  double nats = 0;
  for (size_t bin = 0; bin < bins.values; ++bin) {
    const double count = total[bins.slot + bin];
    if (count > 0) nats -= count * std::log(count / total[bins.slot + bins.values]);
  }
  return nats;
}

NumericSummary::NumericSummary(const NumericScale& scale, const NumericProfile& profile)
    : shape(fit_shape(scale, profile)),
      squeeze(profile.squeeze()),
      log_factorials(profile.log_factorials()),
      square_bound(profile.square_bound()),
      count_weights(profile.count_weights().begin(), profile.count_weights().end()) {}

ColumnBackground numeric_background(const Schema& schema, const Column& column, NumericSummary summary,
                                    std::span<const double> total) {
  const NumericScale& scale = column.scale.value();
  ColumnBackground background{kCodeChoiceNats + summary.shape.nats, false, std::move(summary.shape.density)};
  const double cells = total[schema.real()[column.linear].slot];
  background.linear_nats = kCodeChoiceNats + cells * std::log(scale.spread / scale.range.precision) + summary.squeeze;
  if (scale.has_log) {
    background.logarithm_nats = kCodeChoiceNats +
                                cells * (std::log(scale.log_spread / scale.range.precision) + scale.log_centre) +
                                total[schema.real()[column.logarithm].slot + 1] * scale.log_spread;
  }
  background.factorial_nats = kCodeChoiceNats + summary.log_factorials;
  background.count_weights = std::move(summary.count_weights);
  if (scale.spike) background.nats += code_nats(total.subspan(schema.categorical()[column.flag].slot, 2));
  return background;
}

}  // namespace sortal
