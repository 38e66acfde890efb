// Rows from all over a table that is still staged, for a look at how its columns go together.
#pragma once

#include <vector>

#include "engine/table/staging/piece.h"
#include "kernels/base/random.h"

namespace sortal {

struct SpreadRows {
  struct Place {
    const Piece* piece;
    size_t row;
  };

  // One from each of `count` equal runs of the table, so that no period in its order is in step with them.
  SpreadRows(const std::vector<Piece>& pieces, uint64_t first_row, uint64_t total_rows, uint64_t count) {
    Random random(0);
    auto piece = pieces.begin();
    for (uint64_t run = 0; run < count; ++run) {
      const uint64_t start = run * total_rows / count;
      const uint64_t row = start + random.below((run + 1) * total_rows / count - start);
      while (piece != pieces.end() && row >= first_row + piece->rows) first_row += piece++->rows;
      if (piece != pieces.end() && row >= first_row && piece->counts(row - first_row))
        places.push_back({&*piece, row - first_row});
    }
  }

  std::vector<Place> places;  // This process's.
};

}  // namespace sortal
