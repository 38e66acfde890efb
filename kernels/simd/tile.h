// The steps of a pass, each on one tile of rows. Look-ups have classes in the lanes of a vector, and the rest has rows.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/base/buffer.h"
#include "kernels/base/statistics.h"
#include "kernels/simd/class_tables.h"
#include "kernels/simd/fusion.h"
#include "kernels/simd/summing.h"

namespace sortal {

// The classes in one vector of doubles.
inline constexpr size_t kChunk = 4;
// Rows of `offsets` are longer than a tile, so that a walk down a column uses every set of the cache.
inline constexpr size_t kOffsetStride = kTileRows + 16;

// Tables with a number for each entry and class are [strip][entry][class in the strip]. A tile takes one strip at a
// time, which fits the nearest cache however many classes there are.
inline constexpr size_t kStrip = 16;
inline size_t strip_width(size_t lanes) { return std::min(lanes, kStrip); }
// Where class k has its number for the first of so many entries.
inline size_t strip_place(size_t k, size_t entries) { return k / kStrip * kStrip * entries + k % kStrip; }

// One worker's rows in hand, and what the steps have made of them.
struct Tile {
  // Lists are written in whole vectors.
  static constexpr size_t kSpare = 16;

  Tile(const Fusion& plan, size_t class_count)
      : fusion(&plan),
        classes(class_count),
        lanes(lanes_for(classes)),
        offsets((plan.groups.size() + 1) * kOffsetStride),
        by_row(lanes * kTileRows),
        scores(lanes * kTileRows),
        live(lanes),
        odds(lanes * kTileRows),
        ends(classes),
        pairs(classes * kTileRows + kSpare),
        pair_odds(classes * kTileRows + kSpare),
        weights(classes * kTileRows) {}

  // One bit for each row.
  uint64_t all_rows() const { return ~uint64_t{0} >> (kTileRows - rows); }
  size_t pair_count() const { return ends.back(); }

  const Fusion* fusion;
  size_t classes;
  size_t lanes;
  KeptLookups* kept = nullptr;  // Of the table, if it has any.
  const Block* block = nullptr;
  size_t start = 0;  // In the block; a multiple of kTileRows.
  size_t rows = 0;

  size_t lookups = 0;  // For each row: one for each group, or fewer if the fusion is sparse.
  size_t scored_lookups = 0;
  Buffer<uint32_t> offsets;  // [look-up][row]: the entry, times the width of a strip.
  Buffer<float> by_row;      // [row][lane]: room for the scores that are made row by row.
  Buffer<float> scores;      // [class][row]

  std::array<Label, kTileRows> best{};
  std::array<float, kTileRows> top{};  // The best score.

  std::vector<uint64_t> live;  // For each class: a bit for each row that has a share in it.
  bool screened = false;       // Then `best`, `top` and `live` are known, and only the live rows have scores.
  // Odds are against the row's best class. Where many classes are live, they are all in `odds`, which is [class][row].
  bool dense = false;
  Buffer<float> odds;
  // Otherwise, or after list_pairs(), the live pairs are listed by class and then by row.
  std::vector<uint32_t> ends;  // Of each class's pairs.
  Buffer<uint32_t> pairs;      // The class times kTileRows, plus the row.
  Buffer<float> pair_odds;
  Buffer<TileWeight> weights;  // Of the pairs, once the tile's sums are taken.

  std::array<float, kTileRows> odds_sum{};
  std::array<float, kTileRows> log_odds_sum{};
  std::array<float, kTileRows> entropy{};
};

// A pass reads more streams than the processor follows by itself. The second-level cache can wait for more lines at
// once than the first.
inline void fetch_ahead(const uint8_t* codes) { __builtin_prefetch(codes + 2 * kTileRows, 0, 2); }

// Turns [slot][lane] entries into the strips of the scored groups.
void fuse_entries(const Fusion& fusion, size_t lanes, const int32_t* entries, int32_t* fused,
                  const Workers& workers = {});

// Fills `offsets`.
void find_entries(Tile& tile);
// A last strip that is at most half full, packed to its own width so that it takes less of the cache; or nothing.
Buffer<int32_t> pack_last_strip(const Fusion& fusion, size_t classes, const int32_t* fused);
// Fills `scores`.
void score_tile(Tile& tile, const ClassTables& tables, const int32_t* fused, const int32_t* last_strip);
// Fills `best`.
void pick_best(Tile& tile);
// Fills `top` and the rest, from the scores times `sharpness`. A class that is then more than `reach` below the best
// gets nothing.
void weigh_classes(Tile& tile, float sharpness, float reach);
// Lists the pairs of a tile that was weighed, if it is dense.
void list_pairs(Tile& tile);
// Lists the pairs of `live`, without their odds.
void list_live(Tile& tile);
// Sets each row's `best` to the class in which its draw, from 0 to 1, falls among the odds.
void draw_classes(Tile& tile, const float* draws);

// One worker's running sums.
class TileSums {
 public:
  TileSums(const Schema& schema, const Fusion& fusion, size_t lanes, const Rounding& rounding);

  // If `listed`, these two also fill the tile's `ends` and `weights`.
  void add_whole(Tile& tile, const Label* labels, bool listed = false);
  void add_fractions(Tile& tile, bool listed = false);

  // The sums of the categorical features are folded in so many pieces.
  static size_t pieces(const Fusion& fusion, size_t classes) {
    return fusion.groups.size() * ((classes + kStrip - 1) / kStrip);
  }
  // Adds some pieces of all these sums to `statistics`, and spoils them. Threads may fold different pieces at once.
  static void fold_pieces(std::span<TileSums* const> all, size_t first, size_t end, Statistics& statistics);
  // Adds class k's mass and its sums of real features.
  void fold_rest(size_t k, std::span<double> sums) const;

  struct Layout {
    const Schema* schema;
    const Fusion* fusion;
    double counts_grid;
    size_t lanes;
    size_t reals;               // The real features, padded to whole chunks.
    double* entries = nullptr;  // In strips.
    double* masses = nullptr;   // [lane]
    double* grids = nullptr;    // [real feature]
    double* gaps = nullptr;     // [lane][real feature]: the mass of the missing cells.
    // A number plus its grid has the grid's exponent, so its bits are the grid's plus a whole number of steps. Adding
    // up those bits takes one quick instruction, where taking the grid off and adding the rest takes two slow ones.
    uint64_t* steps = nullptr;  // [lane][sum, sum of squares][real feature]
    uint64_t* terms = nullptr;  // [lane]: how many numbers each of those holds.
  };

 private:
  Layout layout_;
  Buffer<double> memory_;
  std::vector<uint64_t> steps_;
};

}  // namespace sortal
