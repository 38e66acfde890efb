#include "kernels/rows/item_tally.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

namespace sortal {
namespace {

// A sum for every item. It is all zeros again after take().
class ItemAccumulator {
 public:
  void reserve(size_t items) {
    if (sums_.size() >= items) return;
    sums_.resize(items);
    touched_.resize(items + kItemsInAWord);
    taken_.resize(items);
  }

  void add(SparseRow row, double weight) {
    double* sums = sums_.data();
    uint8_t* touched = touched_.data();
    for (const SparseCell cell : row) {
      sums[cell.item] += weight * cell.count;
      touched[cell.item] = 1;
    }
  }

  ItemSums take(size_t items) {
    static_assert(std::endian::native == std::endian::little);
    ItemSum* next = taken_.data();
    for (size_t first = 0; first < items; first += kItemsInAWord) {
      uint64_t word = 0;
      std::memcpy(&word, &touched_[first], sizeof word);
      if (word == 0) continue;
      std::memset(&touched_[first], 0, sizeof word);
      for (; word != 0; word &= word - 1) {
        const auto item = static_cast<uint32_t>(first + std::countr_zero(word) / 8);
        *next = {item, std::exchange(sums_[item], 0)};
        next += next->sum != 0 ? 1 : 0;
      }
    }
    return std::make_shared<const std::vector<ItemSum>>(taken_.data(), next);
  }

 private:
  static constexpr size_t kItemsInAWord = sizeof(uint64_t);

  std::vector<double> sums_;
  std::vector<uint8_t> touched_;
  std::vector<ItemSum> taken_;
};

}  // namespace

void ItemTally::add(const Tile& tile) {
  for (size_t k = 0, at = 0; k < tile.classes; ++k) {
    for (; at < tile.ends[k]; ++at) {
      const TileWeight& pair = tile.weights[at];
      if (pair.weight != 0)
        members_.push_back({tile.block->sparse()[tile.start + pair.row], pair.weight, static_cast<Label>(k)});
    }
  }
}

void ItemTally::fold(std::span<const ItemTally* const> tallies, const SparseLayout& layout, const Rounding& rounding,
                     const Workers& workers, Statistics& statistics) {
  std::vector<size_t> starts(statistics.classes() + 2);
  for (const ItemTally* tally : tallies) {
    for (const Noted& member : tally->members_) ++starts[member.label + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<const Noted*> by_class(starts.back());
  for (const ItemTally* tally : tallies) {
    for (const Noted& member : tally->members_) by_class[starts[member.label + 1]++] = &member;
  }

  // Whole counts times weights on this grid add up exactly, in any order.
  const double grid = std::ldexp(rounding.counts, std::ilogb(layout.largest_count));
  std::vector<ItemSums> sums(statistics.classes());
  workers.for_items(by_class.size() * static_cast<size_t>(layout.cells_in_a_row + 1))
      .for_runs(sums.size(), [&](size_t first, size_t end) {
        constexpr size_t kRowsAhead = 4;
        thread_local ItemAccumulator own;
        own.reserve(layout.items());
        for (size_t k = first; k < end; ++k) {
          for (size_t at = starts[k]; at < starts[k + 1]; ++at) {
            if (at + 2 * kRowsAhead < by_class.size()) {
              __builtin_prefetch(by_class[at + 2 * kRowsAhead]);
              __builtin_prefetch(by_class[at + kRowsAhead]->row.data());
            }
            own.add(by_class[at]->row, Rounding::to_grid(by_class[at]->weight, grid));
          }
          if (starts[k] < starts[k + 1]) sums[k] = own.take(layout.items());
        }
      });
  for (size_t k = 0; k < sums.size(); ++k) statistics.set_items(k, std::move(sums[k]));
}

}  // namespace sortal
