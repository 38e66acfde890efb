// A sparse column stands for a whole matrix. Each of its rows lists a few of very many items, with a count for each.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kernels/base/collective.h"

namespace sortal {

struct SparseCell {
  uint32_t item = 0;
  float count = 0;
};

// In rising order of item.
using SparseRow = std::span<const SparseCell>;

struct SparseLayout {
  enum class Kind : uint8_t {
    kCounts,  // An item is a column of a matrix of counts, such as a word.
    // Sites that divide the rows alike are one pattern. Its first item marks gaps: the count is 1 where a run of
    // missing patterns starts, and -1 just after its end. Its other items are the values but the consensus. In new
    // rows, the sites of a pattern may differ, and counts are shares of them.
    kSites,
  };

  size_t items() const { return levels.size(); }
  size_t patterns() const { return copies.size(); }

  Kind kind = Kind::kCounts;
  // How common each item is, in powers of 2: its total count, or how many times rarer than the consensus it is.
  std::vector<uint8_t> levels;
  std::vector<uint32_t> first_items = {};  // Of each pattern, and then their end.
  std::vector<uint32_t> copies = {};       // The sites of each pattern.
  std::vector<uint32_t> pattern_of = {};   // For each item.
  double cells = 0;                        // In all rows.
  double cells_in_a_row = 0;
  double mean_total = 1;  // Of the counts in a row.
  double largest_count = 1;
};

// Rows that are taken from others share their cells.
class SparseRows {
 public:
  SparseRows() = default;
  // `ends` has the end of each row's cells.
  SparseRows(std::vector<SparseCell> cells, std::span<const uint64_t> ends);

  size_t size() const { return rows_.size(); }
  SparseRow operator[](size_t row) const { return rows_[row]; }

  void append(const SparseRows& from, size_t row);
  SparseRows slice(size_t first, size_t count) const;
  // The rows of every process, one process after another.
  SparseRows joined(Collective& processes) const;

 private:
  std::vector<SparseRow> rows_;
  std::vector<std::shared_ptr<const std::vector<SparseCell>>> owners_;
};

// Two different rows get one hash with a chance near 2^-64.
uint64_t hash_of(SparseRow row);

}  // namespace sortal
