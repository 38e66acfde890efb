// Rows drawn from the whole table and held by every process, with equal rows collapsed into one weighted row.
#pragma once

#include <span>
#include <vector>

#include "kernels/base/random.h"
#include "kernels/rows/shards.h"

namespace sortal {

// `count` rows spread evenly over the table, in rising order, or all rows.
std::vector<uint64_t> draw_rows(uint64_t rows, uint64_t count, Random random);

class Sample {
 public:
  static constexpr uint32_t kLeftOut = UINT32_MAX;

  // Rows of weight 0 are left out. Equal rows are kept apart if fewer than `fewest_rows` would remain.
  Sample(const Shards& whole, std::span<const uint64_t> rows, size_t fewest_rows);
  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;

  const Table& table() const { return table_; }
  // The sample as a whole table of its own.
  const Shards& shards() const { return shards_; }
  // For each row that was asked for: its row here.
  const std::vector<uint32_t>& places() const { return places_; }

 private:
  std::vector<uint32_t> places_;
  Table table_;
  Collective alone_;
  Shards shards_;
};

}  // namespace sortal
