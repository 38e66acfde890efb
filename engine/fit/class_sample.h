// A bounded sample of each class's rows, for the report's drawings.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/table/dataset.h"
#include "kernels/base/statistics.h"
#include "kernels/rows/shards.h"

namespace sortal {

// At most 2,000 rows, and fewer of a wide table. Small classes get more than their share, so that they can be seen.
// Within a class, every row has the same chance. Rows of weight 0 may be among them.
struct ClassSample {
  std::vector<Label> labels;
  std::vector<float> probability;          // Of each label.
  std::shared_ptr<const Table> cells;      // One block, with the weights.
  std::shared_ptr<const Table> described;  // The same rows; null if no column is described.

  const Block& block(ColumnUse use) const { return (use == ColumnUse::kShapes ? cells : described)->blocks()[0]; }
};

// The labels and their probabilities are those of this process's rows. Every process gets the same sample.
ClassSample sample_classes(const Dataset& data, const Shards& rows, std::span<const Label> labels,
                           std::span<const float> probability);

// In the column's own units; NaN if the cell is missing.
double number_in_cell(const Block& block, size_t column, size_t row);

}  // namespace sortal
