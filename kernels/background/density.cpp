#include "kernels/background/density.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "kernels/rows/numeric_cells.h"

namespace sortal {

namespace {

constexpr double kLeastTilt = 1e-9;

bool are_shares(const std::vector<double>& shares) {
  return std::all_of(shares.begin(), shares.end(), [](double share) { return share > 0 && share <= 1; });
}

}  // namespace

bool NumericDensity::valid() const {
  const size_t pieces = shares.size();
  return pieces > 0 && edges.size() == pieces + 1 && levels.size() == pieces && slopes.size() == pieces &&
         std::adjacent_find(edges.begin(), edges.end(), std::greater_equal()) == edges.end() && are_shares(shares) &&
         tie_shares.size() == ties.size() && std::is_sorted(ties.begin(), ties.end()) && are_shares(tie_shares) &&
         beyond > 0 && beyond < 1;
}

BackgroundDistribution::BackgroundDistribution(const NumericScale& scale, const NumericDensity& density)
    : axis_(scale),
      density_(&density),
      below_(density.edges.size()),
      tie_cells_(axis_cells(scale, density.ties)),
      standard_low_(scale.standard(axis_.value_at(density.edges.front()))),
      standard_high_(scale.standard(axis_.value_at(density.edges.back()))) {
  std::partial_sum(density.shares.begin(), density.shares.end(), below_.begin() + 1);
}

size_t BackgroundDistribution::piece_at(double position) const {
  const std::vector<double>& edges = density_->edges;
  return std::upper_bound(edges.begin() + 1, edges.end() - 1, position) - edges.begin() - 1;
}

double BackgroundDistribution::log_probability(double linear, double logarithm) const {
  const NumericScale& scale = axis_.scale();
  const std::vector<double>& edges = density_->edges;
  const double position = scale.has_log ? logarithm : linear;
  for (size_t tie = 0; tie < tie_cells_.size(); ++tie) {
    if (position == tie_cells_[tie]) return std::log(density_->tie_shares[tie]);
  }
  const double rounding = std::abs(position) * 0x1p-23;
  if (position + rounding >= edges.front() && position - rounding <= edges.back()) {
    const size_t piece = piece_at(position);
    return density_->levels[piece] + density_->slopes[piece] * (position - (edges[piece] + edges[piece + 1]) / 2);
  }
  // Each side has half of what lies beyond, with the density 1 / (1 + distance)^2 in standard values.
  const double distance = std::max({standard_low_ - linear, linear - standard_high_, 0.0});
  return std::log(density_->beyond / 2) - 2 * std::log1p(distance) + std::log(scale.range.precision / scale.spread) -
         log_squeeze(linear);
}

double BackgroundDistribution::tilt(size_t piece) const {
  const double low = density_->edges[piece];
  const double high = density_->edges[piece + 1];
  const double tilt = (density_->slopes[piece] + axis_.stretch(low, high)) * (high - low);
  return std::abs(tilt) < kLeastTilt ? kLeastTilt : tilt;
}

double BackgroundDistribution::pieces_up_to(double value) const {
  const double position = axis_.position(value);
  const size_t piece = piece_at(position);
  const double low = density_->edges[piece];
  const double high = density_->edges[piece + 1];
  if (position <= low || position >= high) return below_[position <= low ? piece : piece + 1];
  const double within = density_->slopes[piece] == 0
                            ? (value - axis_.value_at(low)) / (axis_.value_at(high) - axis_.value_at(low))
                            : std::expm1(tilt(piece) * (position - low) / (high - low)) / std::expm1(tilt(piece));
  return below_[piece] + density_->shares[piece] * within;
}

double BackgroundDistribution::pieces_quantile(double share) const {
  const size_t piece = std::upper_bound(below_.begin() + 1, below_.end() - 1, share) - below_.begin() - 1;
  const double within = std::clamp((share - below_[piece]) / density_->shares[piece], 0.0, 1.0);
  const double low = density_->edges[piece];
  const double high = density_->edges[piece + 1];
  if (density_->slopes[piece] == 0) return std::lerp(axis_.value_at(low), axis_.value_at(high), within);
  return axis_.value_at(std::lerp(low, high, std::log1p(within * std::expm1(tilt(piece))) / tilt(piece)));
}

double BackgroundDistribution::up_to(double value) const {
  double share = pieces_up_to(value);
  for (size_t tie = 0; tie < density_->ties.size() && density_->ties[tie] <= value; ++tie) {
    share += density_->tie_shares[tie];
  }
  return std::min(share / (1 - density_->beyond), 1.0);
}

double BackgroundDistribution::quantile(double share) const {
  share *= 1 - density_->beyond;
  for (size_t tie = 0; tie < density_->ties.size(); ++tie) {
    const double before = pieces_up_to(density_->ties[tie]);
    if (share < before) break;
    share -= density_->tie_shares[tie];
    if (share <= before) return density_->ties[tie];
  }
  return pieces_quantile(share);
}

}  // namespace sortal
