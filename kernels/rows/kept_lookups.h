// The look-ups of a sparse table's tiles. Listing a tile's unusual cells takes longer than all the rest of a pass,
// and a search passes over a sample many times, so the first pass keeps its lists for the others.
#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

namespace sortal {

struct KeptLookups {
  // A table with fewer categorical features is never looked up sparsely.
  static constexpr size_t kLeastFeatures = 128;

  struct OfTile {
    std::once_flag listed;
    std::vector<uint32_t> entries;  // [look-up][row]. Empty if the tile has too many to keep.
  };

  explicit KeptLookups(size_t count) : tiles(count) {}

  std::vector<OfTile> tiles;
};

}  // namespace sortal
