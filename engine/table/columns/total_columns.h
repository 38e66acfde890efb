// Columns that are the total, or the mean, of others. Such a column says nothing new of a row's class, but a model of
// independent columns would spend classes on foretelling it.
#pragma once

#include <vector>

#include "engine/table/columns/column_typing.h"
#include "engine/table/staging/staging.h"

namespace sortal {

// Each is then only described, unless the user gave its type. Items may be reversed, and the total must hold in every
// row that has all its terms. Every process calls this with its own pieces.
void settle_total_columns(const Staging& staging, const std::vector<Piece>& pieces, uint64_t first_row,
                          uint64_t total_rows, const std::vector<ColumnRequest>& requests,
                          const std::vector<bool>& only_numbers, std::vector<ColumnPlan>& plans,
                          Collective& collective);

}  // namespace sortal
