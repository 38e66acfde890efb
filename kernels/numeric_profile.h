// A fine histogram of a real feature's standard values, from which the column's background is settled.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/table.h"

namespace sortal {

// Cells are 1/128 wide near the centre, and grow in proportion to 1 + |z|. Profiles of shards add up exactly.
class NumericProfile {
 public:
  // `weight_grid` is Rounding::counts.
  NumericProfile(const Table& table, const RealFeature& feature, double weight_grid);

  size_t cells() const { return sums_.size() / 2; }
  double weight(size_t cell) const { return sums_[2 * cell]; }
  // The lowest standard value of a cell; edge(cells()) ends the last one.
  double edge(size_t cell) const;
  // The mean standard value in a cell with some weight.
  double mean(size_t cell) const;
  // No less than the weighted sum of squares.
  double square_bound() const;

  std::span<double> sums() { return sums_; }

 private:
  int first_ = 0;
  std::vector<double> sums_;  // For each cell: its weight, and the weighted sum of positions within it, from 0 to 1.
};

}  // namespace sortal
