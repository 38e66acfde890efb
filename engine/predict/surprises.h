// The cells that the rest of their row explains worst.
#pragma once

#include <vector>

#include "engine/predict/predictor.h"

namespace sortal {

struct Surprise {
  const ColumnInfo* column = nullptr;
  double value = 0;
  // The cell's length given the rest of its row, less the usual length of a cell in its column. Without that
  // allowance, a column with many values or a fine precision would always come first.
  double nats = 0;
};

// At most `most` of the cells that shape the classes, the most surprising first. The belief is of a row in `block`.
std::vector<Surprise> find_surprises(const Predictor& predictor, const Block& block, const RowBelief& belief,
                                     size_t most);

}  // namespace sortal
