// What a pass adds up for each class: the sums of the table's features, and any that components need of their own.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/base/statistics.h"
#include "kernels/rows/table.h"

namespace sortal {

// A row's weight times its responsibility for one class, on the grid of counts.
struct TileWeight {
  double weight;
  uint32_t row;  // In the tile.
  Label label;
};

// The rows of one tile, by class.
struct TileClasses {
  struct Class {
    Label label;
    std::span<const TileWeight> rows;  // Rising, and at least one.
    double* own;                       // The component's sums for this class.
  };

  const Block& block;
  size_t start;
  std::span<const Class> classes;
  std::span<const TileWeight> pairs;  // The rows of those classes, end to end.
};

class TileSummer {
 public:
  virtual ~TileSummer() = default;
  // Each row's part must be put on a grid first, so that the order of rows cannot matter. Any thread may call it.
  virtual void add(const TileClasses& tile) const = 0;
};

struct Summing {
  struct Own {
    size_t first_slot;
    std::shared_ptr<const TileSummer> summer;
  };

  // The table's sums alone.
  Summing(const Rounding& grids) : rounding(&grids) {}  // NOLINT(google-explicit-constructor)

  const Rounding* rounding;
  size_t own_slots = 0;
  std::vector<Own> own;
};

}  // namespace sortal
