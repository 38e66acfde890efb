// The inner loop of the scores of sparse rows.
#pragma once

#include <cstddef>
#include <span>

#include "kernels/rows/sparse_rows.h"

namespace sortal {

// For each cell in turn, adds its count times the line `item` of the [line][lane] table to the lanes of `scores`.
// `lanes` is as in ClassTables.
void add_item_lines(SparseRow cells, const float* table, size_t lanes, float* scores);

}  // namespace sortal
