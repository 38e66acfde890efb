#include "kernels/rows/sparse_rows.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "kernels/base/random.h"

namespace sortal {

SparseRows::SparseRows(std::vector<SparseCell> cells, std::span<const uint64_t> ends)
    : owners_{std::make_shared<const std::vector<SparseCell>>(std::move(cells))} {
  rows_.reserve(ends.size());
  uint64_t start = 0;
  for (const uint64_t end : ends) {
    rows_.emplace_back(owners_[0]->data() + start, end - start);
    start = end;
  }
}

void SparseRows::append(const SparseRows& from, size_t row) {
  rows_.push_back(from.rows_[row]);
  for (const auto& owner : from.owners_) {
    if (std::find(owners_.rbegin(), owners_.rend(), owner) == owners_.rend()) owners_.push_back(owner);
  }
}

SparseRows SparseRows::slice(size_t first, size_t count) const {
  const std::span<const SparseRow> some = std::span(rows_).subspan(first, count);
  SparseRows part;
  part.rows_.assign(some.begin(), some.end());
  part.owners_ = owners_;
  return part;
}

SparseRows SparseRows::joined(Collective& processes) const {
  std::vector<uint64_t> sizes;
  std::vector<SparseCell> cells;
  for (const SparseRow row : rows_) {
    sizes.push_back(row.size());
    cells.insert(cells.end(), row.begin(), row.end());
  }
  std::vector<uint64_t> ends = processes.concatenate(std::move(sizes));
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  return {processes.concatenate(std::move(cells)), ends};
}

uint64_t hash_of(SparseRow row) {
  uint64_t hash = 0;
  for (const SparseCell cell : row) hash += Random::scramble(std::bit_cast<uint64_t>(cell));
  return hash;
}

}  // namespace sortal
