// The joint counts of every pair of some categorical features.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/rows/table.h"

namespace sortal {

// Each row adds its weight, one vector at a time, for each of its cells that is not the feature's commonest value.
// Unlike bit sets, this takes fractional memberships as they are, and gets quicker the more lopsided the columns.
class PairCounts {
 public:
  // A missing cell counts as the commonest value. `sums` are the statistics of the block's rows.
  PairCounts(const Block& block, std::span<const uint32_t> features, std::span<const double> sums);

  size_t features() const { return features_.size(); }
  size_t values(size_t i) const { return features_[i].values; }
  // Appends the table of features i > j, with i's value running fastest.
  void append_table(size_t i, size_t j, std::vector<double>& cells) const;

  // For each pair i > j, at i (i - 1) / 2 + j: the nats that one saves by being coded given the other, under
  // equation 10, as the mean of the two directions.
  std::vector<float> gains() const;

 private:
  struct Feature {
    uint32_t values;
    uint32_t commonest;
    uint32_t first;  // Of its indicators: one for each other value.
  };

  std::vector<Feature> features_;
  size_t width_ = 0;
  double mass_ = 0;
  std::vector<double> counts_;  // [indicator][indicator], the lower triangle.
};

inline size_t pair_number(size_t i, size_t j) { return i > j ? i * (i - 1) / 2 + j : j * (j - 1) / 2 + i; }

}  // namespace sortal
