// The steps of a pass, each on one tile of rows. Classes lie in the lanes of a vector.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/buffer.h"
#include "kernels/class_tables.h"
#include "kernels/fusion.h"

namespace sortal {

// Memberships are held in chunks of this many classes, and a row keeps only the chunks where it has some.
inline constexpr size_t kChunk = 8;
// A class whose score is this far below the best gets no membership: e^-16 is about the resolution of a float.
inline constexpr float kFaintestScore = -16;

// One worker's rows in hand, and what the steps have made of them.
struct Tile {
  Tile(const Fusion& plan, size_t lane_count)
      : fusion(&plan),
        lanes(lane_count),
        offsets(plan.groups.size() * kTileRows),
        scores(lanes * kTileRows),
        chunks(lanes / kChunk * kTileRows + 1),
        log_odds(lanes * kTileRows + 2 * kChunk),
        odds(lanes * kTileRows + 2 * kChunk) {}

  const Fusion* fusion;
  size_t lanes;
  const Block* block = nullptr;
  size_t start = 0;  // In the block; a multiple of kTileRows.
  size_t rows = 0;

  Buffer<uint32_t> offsets;  // [group][row]: the row's entry in the group, times `lanes`.
  Buffer<float> scores;      // [row][lane]

  std::array<Label, kTileRows> best{};
  std::array<float, kTileRows> top{};  // The best score.

  // A row's chunks are first_chunk[row] up to first_chunk[row + 1].
  std::array<uint32_t, kTileRows + 1> first_chunk{};
  Buffer<uint32_t> chunks;  // The first class of each.
  Buffer<float> log_odds;   // [chunk][class in it], against the best class.
  Buffer<float> odds;
  std::array<float, kTileRows> odds_sum{};
  std::array<float, kTileRows> log_odds_sum{};
  std::array<float, kTileRows> entropy{};
};

// Turns [slot][lane] entries into the [entry][lane] table of the scored groups.
void fuse_entries(const Fusion& fusion, size_t lanes, const int32_t* entries, int32_t* fused);

// Fills `offsets`.
void find_entries(Tile& tile);
// Fills `scores`.
void score_tile(Tile& tile, const ClassTables& tables, const int32_t* fused);
// Fills `best` and `top`.
void pick_best(Tile& tile);
// Fills the rest, from the scores times `sharpness`.
void weigh_classes(Tile& tile, float sharpness);

// One worker's running sums: [entry][lane] for the groups, then a row of masses, then three rows for each real feature.
class TileSums {
 public:
  TileSums(const Schema& schema, const Fusion& fusion, size_t lanes, const Rounding& rounding);

  void add_whole(const Tile& tile, const Label* labels);
  void add_fractions(const Tile& tile);
  // Adds the sums to `statistics`, and spoils them.
  void fold_into(Statistics& statistics);

  struct Layout {
    const Schema* schema;
    const Fusion* fusion;
    const Rounding* rounding;
    size_t lanes;
    double* entries;
    double* masses;
    double* real;
  };

 private:
  Buffer<double> sums_;
  Layout layout_;
};

}  // namespace sortal
