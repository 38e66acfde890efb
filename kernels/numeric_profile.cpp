#include "kernels/numeric_profile.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/statistics.h"

namespace sortal {

namespace {

// The bits of the float 1 + |z| are a piecewise linear logarithm. Their top part numbers the cell, and the rest
// gives the position within it. Below zero both are mirrored.
constexpr int kPositionBits = 16;
constexpr int32_t kPositionMask = (1 << kPositionBits) - 1;
constexpr int32_t kOne = std::bit_cast<int32_t>(1.0F);

int32_t key_of(float standard) {
  const int32_t size = std::bit_cast<int32_t>(1 + std::abs(standard)) - kOne;
  return size ^ (std::bit_cast<int32_t>(standard) >> 31);
}

}  // namespace

NumericProfile::NumericProfile(const Table& table, const RealFeature& feature, double weight_grid) {
  const NumericScale& scale = *table.schema().columns()[feature.column].scale;
  const int32_t lowest = key_of(static_cast<float>(scale.standard(scale.range.low)));
  const int32_t highest = key_of(static_cast<float>(scale.standard(scale.range.high)));
  first_ = lowest >> kPositionBits;
  sums_.resize(2 * static_cast<size_t>((highest >> kPositionBits) - first_ + 1));
  for (const Block& block : table.blocks()) {
    const float* cells = block.cells<float>(feature.offset);
    const double* weights = block.weights().empty() ? nullptr : block.weights().data();
    for (size_t row = 0; row < block.rows(); ++row) {
      if (std::isnan(cells[row])) continue;
      const int32_t key = std::clamp(key_of(cells[row]), lowest, highest);
      double* sums = &sums_[2 * static_cast<size_t>((key >> kPositionBits) - first_)];
      const double position = (key & kPositionMask) * (1.0 / (kPositionMask + 1));
      sums[0] += weights == nullptr ? 1 : Rounding::to_grid(weights[row], weight_grid);
      sums[1] += Rounding::to_grid(weights == nullptr ? position : weights[row] * position, weight_grid);
    }
  }
}

double NumericProfile::edge(size_t cell) const {
  const int32_t number = first_ + static_cast<int32_t>(cell);
  const double size = std::bit_cast<float>(kOne + (std::abs(number) << kPositionBits)) - 1.0;
  return number < 0 ? -size : size;
}

double NumericProfile::mean(size_t cell) const {
  return edge(cell) + (edge(cell + 1) - edge(cell)) * sums_[2 * cell + 1] / weight(cell);
}

double NumericProfile::square_bound() const {
  double bound = 0;
  for (size_t cell = 0; cell < cells(); ++cell) {
    bound += weight(cell) * std::max(edge(cell) * edge(cell), edge(cell + 1) * edge(cell + 1));
  }
  return bound;
}

}  // namespace sortal
