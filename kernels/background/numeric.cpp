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

// What a parametric code costs beyond its terms: the precision and the change of variable, or ln x!.
double fixed_nats(const Schema& schema, const Column& column, CodeKind kind, const NumericSummary& summary,
                  std::span<const double> total) {
  const NumericScale& scale = column.scale.value();
  if (kind == CodeKind::kPoisson) return summary.log_factorials;
  if (kind == CodeKind::kLogNormal) {
    const double* sums = &total[schema.real()[column.logarithm].slot];
    return sums[0] * (std::log(scale.log_spread / scale.range.precision) + scale.log_centre) +
           sums[1] * scale.log_spread;
  }
  return total[schema.real()[column.linear].slot] * std::log(scale.spread / scale.range.precision) + summary.squeeze;
}

// The shortest that the bins can be under any one distribution.
double bins_entropy(const CategoricalFeature& bins, std::span<const double> total) {
  double nats = 0;
  for (size_t bin = 0; bin < bins.values; ++bin) {
    const double count = total[bins.slot + bin];
    if (count > 0) nats -= count * std::log(count / total[bins.slot + bins.values]);
  }
  return nats;
}

}  // namespace

NumericSummary::NumericSummary(const NumericScale& scale, const NumericProfile& profile)
    : shape(fit_shape(scale, profile)),
      squeeze(profile.squeeze()),
      log_factorials(profile.log_factorials()),
      square_bound(profile.square_bound()) {}

NumericBackground settle_numeric(const Schema& schema, const Column& column, const NumericSummary& summary,
                                 std::span<const double> total, std::span<const double> term_nats) {
  // The background has as many codes as the classes have: theirs for one class, and the shape in place of the bins.
  const double choice = std::log(static_cast<double>(column.codes.size()));
  const double spike_nats = column.flag == Column::kNone ? 0 : term_nats[column.codes.front().terms.front()];
  NumericBackground background{choice + spike_nats + summary.shape.nats, {}};
  for (const Code& code : std::span(column.codes).first(column.codes.size() - 1)) {
    background.code_nats.push_back(choice + fixed_nats(schema, column, code.kind, summary, total));
    double nats = background.code_nats.back();
    for (const uint32_t term : code.terms) nats += term_nats[term];
    background.nats = std::min(background.nats, nats);
  }
  // Under the last code a value is its bin, by class, and then its place in the bin under the background.
  background.code_nats.push_back(choice + background.nats -
                                 bins_entropy(schema.categorical()[column.categories], total));
  return background;
}

}  // namespace sortal
