// Rough scores from byte tables, with rows in the lanes. Their error has a known bound, so they can rule out the
// classes that are far from a row's best, and only the rest need exact scores. No result changes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/simd/tile.h"

namespace sortal {

struct Screen {
  static constexpr size_t kEntries = 16;  // In a group: what one byte shuffle can look up.
  static constexpr size_t kBundle = 4;    // So many groups' costs fit in one byte together.

  // Nothing for scores that are not all categorical, for a feature with too many values, or on a target without
  // byte shuffles. Classes within `reach` of a row's best are never ruled out.
  static std::optional<Screen> of(const Table& table, const ClassTables& tables, float reach,
                                  const Workers& workers = {});

  const ClassTables* tables;
  Fusion fusion;
  size_t chunks = 0;
  size_t bundles = 0;
  Buffer<int32_t> exact;  // In strips: the groups' true scores.
  // Costs are steps below the best class for that entry, less what is the same for all entries of the group.
  std::vector<uint8_t> costs = {};        // [chunk][bundle][class in the chunk][group in the bundle][entry]
  std::vector<uint16_t> base_costs = {};  // [class]
  float reach = 0;
  uint16_t slack = 0;  // The reach, plus twice the worst error.
};

// One worker's rough costs of a tile. Even rows come first, and then odd rows.
struct RoughCosts {
  explicit RoughCosts(const Screen& screen)
      : codes(screen.bundles * Screen::kBundle * kTileRows),
        costs(screen.chunks * kChunk * kTileRows),
        limits(kTileRows),
        near(screen.chunks * kTileRows + 1),
        scores(screen.chunks * kChunk * kTileRows) {
    std::fill_n(codes.data(), screen.bundles * Screen::kBundle * kTileRows, 0);
  }

  Buffer<uint8_t> codes;    // [group][row], in the rows' own order.
  Buffer<uint16_t> costs;   // [class][row]
  Buffer<uint16_t> limits;  // The highest cost that is not ruled out.

  struct Chunk {
    uint16_t row;
    Label first_class;
  };
  Buffer<Chunk> near;    // Those that are not ruled out, by class.
  Buffer<float> scores;  // [near chunk][class in it]
};

// Fills the tile's `best`, and nothing else.
void screen_best(const Screen& screen, RoughCosts& rough, Tile& tile);

// Does the work of score_tile() and pick_best() for the chunks that are not ruled out, and fills `top` and `live` for
// weigh_classes(). Returns false, having done nothing useful, if too few are ruled out.
bool screen_chunks(const Screen& screen, RoughCosts& rough, const int32_t* fused, Tile& tile);

}  // namespace sortal
