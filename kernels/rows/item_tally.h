// The sums of a sparse column, by class. A pass only notes which rows each class has, and they are summed at its end,
// a class at a time, so that no worker holds a number for every class and item.
#pragma once

#include <span>
#include <vector>

#include "kernels/base/parallel.h"
#include "kernels/simd/tile.h"

namespace sortal {

class ItemTally {
 public:
  // The tile's `ends` and `weights` must be filled.
  void add(const Tile& tile);

  // Sets the item sums of every class.
  static void fold(std::span<const ItemTally* const> tallies, const SparseLayout& layout, const Rounding& rounding,
                   const Workers& workers, Statistics& statistics);

 private:
  struct Noted {
    SparseRow row;
    double weight = 0;
    Label label = 0;
  };

  std::vector<Noted> members_;
};

}  // namespace sortal
