// Columns that are one column in two codes, such as a grade and its number. A model of independent columns would spend
// a class on each value, to send it only once.
#pragma once

#include <vector>

#include "engine/table/columns/column_typing.h"

namespace sortal {

// A numeric column that recodes a categorical one is then only described, unless the user gave its type. Categorical
// columns that recode each other are left to kernels/components/derived/. Every process calls this with its own pieces.
void settle_recodings(const Staging& staging, const std::vector<Piece>& pieces, uint64_t first_row, uint64_t total_rows,
                      const std::vector<ColumnRequest>& requests, std::vector<ColumnPlan>& plans,
                      Collective& collective);

}  // namespace sortal
