#include "kernels/background/profile.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "kernels/background/axis.h"
#include "kernels/base/special_functions.h"
#include "kernels/base/statistics.h"
#include "kernels/rows/numeric_cells.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/background/profile.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#ifndef SORTAL_PROFILE_KEYS
#define SORTAL_PROFILE_KEYS
namespace sortal {
// The bits of a float are a piecewise linear logarithm, so keys need no search and no division.
constexpr int kPlaceBits = 16;
constexpr int32_t kPlaceMask = (1 << kPlaceBits) - 1;
constexpr int kEndCoarsening = 4;  // Near the ends an octave has 8 cells, not 128.
constexpr int32_t kBitsOfOne = std::bit_cast<int32_t>(1.0F);
}  // namespace sortal
#endif

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Reads and writes whole vectors. Ties, and then missing cells, get the keys after the last cell's.
void find_keys(const CellLayout& layout, std::span<const float> ties, const float* positions, size_t count,
               int32_t* keys) {
  const hn::CappedTag<float, 16> floats;
  const hn::RebindToSigned<decltype(floats)> ints;
  const auto low = hn::Set(floats, layout.low);
  const auto high = hn::Set(floats, layout.high);
  const auto middle_low = hn::Set(floats, layout.middle_low);
  const auto middle_high = hn::Set(floats, layout.middle_high);
  const auto low_margin = hn::Set(floats, layout.low_margin);
  const auto high_margin = hn::Set(floats, layout.high_margin);
  const auto middle_shift = hn::Set(ints, layout.middle_shift);
  const auto last = hn::Set(ints, (layout.cells << kPlaceBits) - 1);
  const auto missing = hn::Set(ints, (layout.cells + static_cast<int32_t>(ties.size())) << kPlaceBits);
  for (size_t i = 0; i < count; i += hn::Lanes(floats)) {
    const auto given = hn::LoadU(floats, positions + i);
    const auto position = hn::Min(hn::Max(given, low), high);
    const auto size = hn::BitCast(ints, hn::Abs(position) + hn::Set(floats, 1)) - hn::Set(ints, kBitsOfOne);
    auto key = hn::Xor(size, hn::BroadcastSignBit(hn::BitCast(ints, position))) + middle_shift;
    const auto from_low = hn::BitCast(ints, (position - low) + low_margin) - hn::BitCast(ints, low_margin);
    const auto from_high = hn::BitCast(ints, (high - position) + high_margin) - hn::BitCast(ints, high_margin);
    key = hn::IfThenElse(hn::RebindMask(ints, position < middle_low), hn::ShiftRight<kEndCoarsening>(from_low), key);
    key = hn::IfThenElse(hn::RebindMask(ints, position > middle_high), last - hn::ShiftRight<kEndCoarsening>(from_high),
                         key);
    key = hn::Min(hn::Max(key, hn::Zero(ints)), last);
    for (size_t tie = 0; tie < ties.size(); ++tie) {
      key = hn::IfThenElse(hn::RebindMask(ints, given == hn::Set(floats, ties[tie])),
                           hn::Set(ints, (layout.cells + static_cast<int32_t>(tie)) << kPlaceBits), key);
    }
    hn::StoreU(hn::IfThenElse(hn::RebindMask(ints, hn::IsNaN(given)), missing, key), ints, keys + i);
  }
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(find_keys);

namespace {

constexpr int32_t kCellsTakenByAnEnd = 16;
constexpr double kFinestMargin = 0x1p-16;  // Of the width of an end.
constexpr double kPerPlace = 1.0 / (kPlaceMask + 1);

int32_t cell_about_centre(float position) {
  const int32_t size = std::bit_cast<int32_t>(1 + std::abs(position)) - kBitsOfOne;
  return (size ^ (std::bit_cast<int32_t>(position) >> 31)) >> kPlaceBits;
}

float edge_about_centre(int32_t cell) {
  const float size = std::bit_cast<float>(kBitsOfOne + (std::abs(cell) << kPlaceBits)) - 1;
  return cell < 0 ? -size : size;
}

int32_t cells_of_end(float width, float margin) {
  const int32_t bits = std::bit_cast<int32_t>(std::max(width, 0.0F) + margin) - std::bit_cast<int32_t>(margin);
  return (bits >> (kPlaceBits + kEndCoarsening)) + 1;
}

double distance_from_end(int32_t cell, float margin) {
  return double{std::bit_cast<float>(std::bit_cast<int32_t>(margin) + (cell << (kPlaceBits + kEndCoarsening)))} -
         margin;
}

// A power of two, so that each cell's keys are linear in the position.
float margin_of_end(double width, double half_step) {
  return std::ldexp(1.0F, std::ilogb(std::clamp(std::max(width * kFinestMargin, half_step), 0x1p-40, 0x1p40)));
}

const RealFeature& axis_feature(const Schema& schema, const Column& column) {
  return schema.real()[column.logarithm != Column::kNone ? column.logarithm : column.linear];
}

// Calls visit(cell, weight) for each row that has a number in this feature.
template <class Visit>
void for_each_number(const Table& table, const RealFeature& feature, Visit visit) {
  for (const Block& block : table.blocks()) {
    const float* cells = block.cells<float>(feature.offset);
    for (size_t row = 0; row < block.rows(); ++row) {
      if (!std::isnan(cells[row])) visit(cells[row], block.weight(row));
    }
  }
}

}  // namespace

Extent find_extent(const Table& table, const Column& column) {
  const NumericAxis axis(column.scale.value());
  const NumericRange& range = axis.scale().range;
  const std::optional<double>& spike = axis.scale().spike;
  if (spike != range.low && spike != range.high) return {range.low, range.high};
  float low = INFINITY;
  float high = -INFINITY;
  for (const Block& block : table.blocks()) {
    const float* cells = block.cells<float>(axis_feature(table.schema(), column).offset);
    for (size_t row = 0; row < block.rows(); ++row) {
      // std::min and std::max pass over a NaN that comes second.
      const float cell = block.weight(row) > 0 ? cells[row] : NAN;
      low = std::min(low, cell);
      high = std::max(high, cell);
    }
  }
  if (low > high) return {INFINITY, -INFINITY};
  const auto written = [&](float position) {
    const double value = axis.value_at(position);
    return std::clamp(value - std::remainder(value - *spike, range.precision), range.low, range.high);
  };
  return {spike == range.low ? written(low) : range.low, spike == range.high ? written(high) : range.high};
}

NumericProfile::NumericProfile(const Table& table, const Column& column, Extent extent, double weight_grid)
    : scale_(&column.scale.value()), extent_(extent) {
  if (extent.low > extent.high) extent_ = {scale_->range.low, scale_->range.high};
  lay_out_cells();
  squeeze_at_ = 2 * (cells() + scale_->ties.size() + 1);
  sums_.resize(squeeze_at_ + 1 + (column.countable ? static_cast<size_t>(scale_->range.high) + 1 : 0));
  add_cells(table, axis_feature(table.schema(), column), weight_grid);
  const RealFeature& linear = table.schema().real()[column.linear];
  if (std::max(-scale_->standard(extent_.low), scale_->standard(extent_.high)) > kLinearSpreads) {
    add_squeezes(table, linear, weight_grid);
  }
  if (column.countable) add_counts(table, linear, weight_grid);
}

void NumericProfile::lay_out_cells() {
  const NumericAxis axis(*scale_);
  const double half_step = scale_->range.precision / 2;
  CellLayout& at = layout_;
  at.low = static_cast<float>(axis.position(extent_.low));
  at.high = static_cast<float>(axis.position(extent_.high));
  const int32_t lowest = cell_about_centre(at.low);
  const int32_t highest = cell_about_centre(at.high);
  const int32_t taken = std::min(kCellsTakenByAnEnd, (highest - lowest) / 2);
  const int32_t first = lowest + taken;
  const int32_t middle_cells = highest - taken - first + 1;
  at.middle_low = edge_about_centre(first);
  at.middle_high = edge_about_centre(first + middle_cells);
  at.low_margin = margin_of_end(at.middle_low - at.low, axis.position(extent_.low + half_step) - at.low);
  at.high_margin = margin_of_end(at.high - at.middle_high, axis.position(extent_.high + half_step) - at.high);
  const int32_t low_cells = taken == 0 ? 0 : cells_of_end(at.middle_low - at.low, at.low_margin);
  const int32_t high_cells = taken == 0 ? 0 : cells_of_end(at.high - at.middle_high, at.high_margin);
  at.cells = low_cells + middle_cells + high_cells;
  at.middle_shift = (low_cells - first) * (1 << kPlaceBits);

  edges_.reserve(at.cells + 1);
  for (int32_t cell = 0; cell < low_cells; ++cell) edges_.push_back(at.low + distance_from_end(cell, at.low_margin));
  for (int32_t cell = 0; cell <= middle_cells; ++cell) edges_.push_back(edge_about_centre(first + cell));
  for (int32_t cell = high_cells; cell-- > 0;) edges_.push_back(at.high - distance_from_end(cell, at.high_margin));
}

void NumericProfile::add_cells(const Table& table, const RealFeature& feature, double weight_grid) {
  constexpr size_t kBatchRows = 16 * kTileRows;
  // Without weights, one addition both counts a row and adds its place, in the low bits.
  constexpr int kCountShift = 38;
  constexpr size_t kMostTallied = size_t{1} << (kCountShift - kPlaceBits - 1);
  std::vector<uint64_t> tallies(squeeze_at_ / 2);
  size_t tallied = 0;
  const auto flush = [&] {
    for (size_t cell = 0; cell < tallies.size(); ++cell) {
      const auto tally = static_cast<int64_t>(std::exchange(tallies[cell], 0));
      sums_[2 * cell] += static_cast<double>(tally >> kCountShift);
      sums_[2 * cell + 1] += static_cast<double>(tally & ((int64_t{1} << kCountShift) - 1)) * kPerPlace;
    }
    tallied = 0;
  };
  const std::vector<float> ties = axis_cells(*scale_, scale_->ties);
  int32_t keys[kBatchRows];
  for (const Block& block : table.blocks()) {
    for (size_t start = 0; start < block.rows(); start += kBatchRows) {
      const size_t rows = std::min(kBatchRows, block.rows() - start);
      HWY_DYNAMIC_DISPATCH(find_keys)(layout_, ties, block.cells<float>(feature.offset) + start, rows, keys);
      if (block.weights().empty()) {
#pragma GCC unroll 4
        for (size_t row = 0; row < rows; ++row) {
          tallies[keys[row] >> kPlaceBits] += (uint64_t{1} << kCountShift) + (keys[row] & kPlaceMask);
        }
        tallied += rows;
        if (tallied > kMostTallied) flush();
        continue;
      }
      for (size_t row = 0; row < rows; ++row) {
        const double weight = block.weights()[start + row];
        double* sums = &sums_[2 * static_cast<size_t>(keys[row] >> kPlaceBits)];
        sums[0] += Rounding::to_grid(weight, weight_grid);
        sums[1] += Rounding::to_grid(weight * (keys[row] & kPlaceMask) * kPerPlace, weight_grid);
      }
    }
  }
  flush();
}

void NumericProfile::add_squeezes(const Table& table, const RealFeature& linear, double weight_grid) {
  const double grid = weight_grid * 0x1p10;  // A squeeze is below 700.
  for_each_number(table, linear, [&](float cell, double weight) {
    if (std::abs(cell) > kLinearSpreads) sums_[squeeze_at_] += Rounding::to_grid(weight * log_squeeze(cell), grid);
  });
}

void NumericProfile::add_counts(const Table& table, const RealFeature& linear, double weight_grid) {
  double* weights = &sums_[squeeze_at_ + 1];
  const double centre = scale_->centre + 0.5;
  const double spread = scale_->spread;
  const double most = scale_->range.high;
  for_each_number(table, linear, [&](float cell, double weight) {
    weights[static_cast<int>(std::clamp(centre + spread * cell, 0.0, most))] += Rounding::to_grid(weight, weight_grid);
  });
}

double NumericProfile::moment(size_t cell) const {
  // The innermost cell of an end is cut short by the middle, but its places still refer to its full width.
  const auto number = static_cast<int32_t>(cell);
  double low = edge(cell);
  double high = edge(cell + 1);
  if (high == layout_.middle_low) high = layout_.low + distance_from_end(number + 1, layout_.low_margin);
  if (low == layout_.middle_high) low = layout_.high - distance_from_end(layout_.cells - number, layout_.high_margin);
  return low * weight(cell) + (high - low) * sums_[2 * cell + 1];
}

double NumericProfile::log_factorials() const {
  double sum = 0;
  for (size_t at = squeeze_at_ + 1; at < sums_.size(); ++at) {
    if (sums_[at] > 0) sum += sums_[at] * log_gamma(static_cast<double>(at - squeeze_at_));
  }
  return sum;
}

double NumericProfile::square_bound() const {
  constexpr size_t kRun = 32;
  const NumericAxis axis(*scale_);
  const auto square = [&](double value) {
    const double standard = scale_->standard(std::clamp(value, extent_.low, extent_.high));
    return standard * standard;
  };
  double bound = 0;
  for (size_t tie = 0; tie < scale_->ties.size(); ++tie) bound += tie_weight(tie) * square(scale_->ties[tie]);
  for (size_t start = 0; start < cells(); start += kRun) {
    const size_t end = std::min(start + kRun, cells());
    double run = 0;
    for (size_t cell = start; cell < end; ++cell) run += weight(cell);
    bound += run * std::max(square(axis.value_at(edge(start))), square(axis.value_at(edge(end))));
  }
  return bound;
}

}  // namespace sortal
#endif
