// The steps of a pass, each on one tile of rows. Classes lie in the lanes of a vector.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/base/buffer.h"
#include "kernels/base/statistics.h"
#include "kernels/simd/class_tables.h"
#include "kernels/simd/fusion.h"

namespace sortal {

// Memberships are held in chunks of this many classes, and a row keeps only the chunks where it has some.
inline constexpr size_t kChunk = 4;
// Rows of `offsets` are longer than a tile, so that a walk down a column uses every set of the cache.
inline constexpr size_t kOffsetStride = kTileRows + 16;

// One worker's rows in hand, and what the steps have made of them.
struct Tile {
  struct Chunk {
    uint16_t row;
    Label first_class;
  };

  Tile(const Fusion& plan, size_t lane_count)
      : fusion(&plan),
        lanes(lane_count),
        offsets((plan.groups.size() + 1) * kOffsetStride),
        scores(lanes * kTileRows),
        chunks(lanes / kChunk * kTileRows),
        odds(lanes * kTileRows) {}

  const Fusion* fusion;
  size_t lanes;
  KeptLookups* kept = nullptr;  // Of the table, if it has any.
  const Block* block = nullptr;
  size_t start = 0;  // In the block; a multiple of kTileRows.
  size_t rows = 0;

  size_t lookups = 0;  // For each row: one for each group, or fewer if the fusion is sparse.
  size_t scored_lookups = 0;
  Buffer<uint32_t> offsets;  // [look-up][row]: the entry, times `lanes`.
  Buffer<float> scores;      // [row][lane]

  std::array<Label, kTileRows> best{};
  std::array<float, kTileRows> top{};  // The best score.

  bool screened = false;  // Then there are no `scores`, and `best`, `top` and the chunks are already known.
  size_t chunk_count = 0;
  Buffer<Chunk> chunks;  // By row unless screened. A row's are by class.
  Buffer<float> odds;    // [chunk][class in it], against the row's best class.
  std::array<float, kTileRows> odds_sum{};
  std::array<float, kTileRows> log_odds_sum{};
  std::array<float, kTileRows> entropy{};
};

// A pass reads more streams than the processor follows by itself. The second-level cache can wait for more lines at
// once than the first.
inline void fetch_ahead(const uint8_t* codes) { __builtin_prefetch(codes + 2 * kTileRows, 0, 2); }

// Turns [slot][lane] entries into the [entry][lane] table of the scored groups.
void fuse_entries(const Fusion& fusion, size_t lanes, const int32_t* entries, int32_t* fused,
                  const Workers& workers = {});

// Fills `offsets`.
void find_entries(Tile& tile);
// Fills `scores`.
void score_tile(Tile& tile, const ClassTables& tables, const int32_t* fused);
// Fills `best` and `top`.
void pick_best(Tile& tile);
// Fills the rest, from the scores times `sharpness`. A class that is then `reach` or more below the best gets nothing.
void weigh_classes(Tile& tile, float sharpness, float reach);

// One worker's running sums.
class TileSums {
 public:
  TileSums(const Schema& schema, const Fusion& fusion, size_t lanes, const Rounding& rounding);

  void add_whole(const Tile& tile, const Label* labels);
  void add_fractions(const Tile& tile);
  // Adds these groups' sums to `statistics`, and spoils them. Threads may fold different groups at once.
  void fold_groups(size_t first, size_t end, Statistics& statistics);
  // Adds the masses and the sums of real features.
  void fold_rest(Statistics& statistics) const;

  struct Layout {
    const Schema* schema;
    const Fusion* fusion;
    double counts_grid;
    size_t lanes;
    size_t reals;     // The real features, padded to whole vectors.
    double* entries;  // [entry][lane]
    double* masses;   // [lane]
    double* real;     // [lane][count, sum, sum of squares][real feature]
    double* grids;    // [real feature]
    double* numbers;  // [row][real feature]: room for a tile's cells.
  };

 private:
  Layout layout_;
  Buffer<double> memory_;
};

}  // namespace sortal
