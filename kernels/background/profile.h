// A fine histogram of a numeric column along its axis, from which the column's background is settled.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/rows/table.h"

namespace sortal {

// The least and the greatest of a column's values apart from its spike.
struct Extent {
  double low = 0;
  double high = 0;
};

// For these rows; low > high if that is known to be none. Only a spike at an end of the range makes it read the rows.
Extent find_extent(const Table& table, const Column& column);

// Where the cells of a profile lie. A key holds a cell's number in its top half, and a place within it in the rest.
struct CellLayout {
  float low = 0, high = 0;                // The extent, on the axis.
  float middle_low = 0, middle_high = 0;  // Between these, cells grow with the distance from the centre.
  float low_margin = 0, high_margin = 0;  // Beyond, they grow with the distance from an end plus its margin.
  int32_t middle_shift = 0;               // What turns a key about the centre into one that counts from the low end.
  int32_t cells = 0;
};

// Cells are 1/128 wide near the centre and grow in proportion to 1 + |position|. They shrink again towards the ends,
// where a density may have a pole. Profiles of shards with one extent add up exactly.
class NumericProfile {
 public:
  // `weight_grid` is Rounding::counts.
  NumericProfile(const Table& table, const Column& column, Extent extent, double weight_grid);

  const Extent& extent() const { return extent_; }
  size_t cells() const { return layout_.cells; }
  // The scale's ties are in no cell.
  double weight(size_t cell) const { return sums_[2 * cell]; }
  double tie_weight(size_t tie) const { return weight(cells() + tie); }
  // The lowest position of a cell; edge(cells()) ends the last one.
  double edge(size_t cell) const { return edges_[cell]; }
  // The weighted sum of the positions in a cell.
  double moment(size_t cell) const;

  // Weighted sums over the column's values, of: log_squeeze(standard value); ln x!, if it has a Poisson code.
  double squeeze() const { return sums_[squeeze_at_]; }
  double log_factorials() const;
  // The weight of each count from 0 up, if the column is countable.
  std::span<const double> count_weights() const { return std::span(sums_).subspan(squeeze_at_ + 1); }
  // No less than the weighted sum of squares of the standard values.
  double square_bound() const;

  std::span<double> sums() { return sums_; }

 private:
  void lay_out_cells();
  void add_cells(const Table& table, const RealFeature& feature, double weight_grid);
  void add_squeezes(const Table& table, const RealFeature& linear, double weight_grid);
  void add_counts(const Table& table, const RealFeature& linear, double weight_grid);

  const NumericScale* scale_;
  Extent extent_;
  CellLayout layout_;
  std::vector<double> edges_;
  // For each cell, each tie and the missing cells: the weight, and the weighted sum of places from 0 to 1.
  // Then the squeeze, and then the weight of each count from 0 up.
  std::vector<double> sums_;
  size_t squeeze_at_ = 0;
};

}  // namespace sortal
