// Finds the rows that equal each other, among all processes.
#pragma once

#include <span>
#include <vector>

#include "kernels/rows/shards.h"

namespace sortal {

enum class Counting : uint8_t { kByWeight, kOnceEach };

// Some of this process's rows, each of which stands for itself and perhaps for others. None has a weight of 0.
struct RowTally {
  std::vector<uint32_t> rows;   // Rising.
  std::vector<double> counts;   // How many times it counts.
  std::vector<double> weights;  // The sum of the weights of the rows that it stands for.
};

// Judged on a small sample. It is sure to be true if most rows have a copy, and seldom if none has.
bool may_have_repeats(const Shards& rows, Counting counting);

// The first of each set of equal rows.
RowTally distinct_rows(const Shards& rows, Counting counting);

// For each row of all processes: the share of the weight that is in rows with the same cells missing.
std::vector<double> missing_pattern_shares(const Shards& rows);

// These rows, which must rise, with other weights. If they are all the rows, the cells are shared and not copied.
Table with_weights(const Table& table, std::span<const uint32_t> rows, std::span<const double> weights,
                   const Workers& workers);

}  // namespace sortal
