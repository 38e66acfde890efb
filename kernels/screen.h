// Rough scores from byte tables, with rows in the lanes. Their error has a known bound, so they can rule out the
// classes that are far from a row's best, and only the rest need exact scores. No result changes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/tile.h"

namespace sortal {

struct Screen {
  static constexpr size_t kEntries = 16;  // In a group: what one byte shuffle can look up.

  // Nothing for scores that are not all categorical, for a feature with too many values, or on a target without
  // byte shuffles. Classes within `reach` of a row's best are never ruled out.
  static std::optional<Screen> of(const Table& table, const ClassTables& tables, float reach);

  const ClassTables* tables;
  Fusion fusion;
  size_t chunks = 0;
  // Costs are steps below the best class for that entry.
  std::vector<uint8_t> costs = {};        // [chunk][group][class in the chunk][entry]
  std::vector<uint16_t> base_costs = {};  // [class]
  uint16_t slack = 0;                     // The reach, plus twice the worst error.
};

// One worker's rough costs of a tile. Even rows come first, and then odd rows.
struct RoughCosts {
  explicit RoughCosts(const Screen& screen)
      : codes(screen.fusion.groups.size() * kTileRows), costs(screen.chunks * kChunk * kTileRows), limits(kTileRows) {}

  Buffer<uint8_t> codes;    // [group][row], in the rows' own order.
  Buffer<uint16_t> costs;   // [class][row]
  Buffer<uint16_t> limits;  // The highest cost that is not ruled out.
};

// Fills the tile's `best`, and nothing else.
void screen_best(const Screen& screen, RoughCosts& rough, Tile& tile);

// Does the work of score_tile() and pick_best() for the chunks that are not ruled out, and leaves them, by class and
// then by row, for weigh_classes(). Returns false, having done nothing useful, if too few are ruled out.
bool screen_chunks(const Screen& screen, RoughCosts& rough, const int32_t* fused, Tile& tile);

}  // namespace sortal
