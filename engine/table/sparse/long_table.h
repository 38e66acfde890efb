// A table with a line for each cell of a matrix that is not zero: its row, its item and perhaps its count.
#pragma once

#include "engine/table/sparse/number_matrix.h"
#include "engine/table/staging/row_source.h"

namespace sortal {

// Whether the options say that the table is long, or leave that open and its three columns are named so.
bool is_long_table(const RowSource& source, const ReadOptions& options);

// Rows and items come in the order in which they first appear.
std::shared_ptr<NumberMatrix> read_long_table(RowSource& source, const ReadOptions& options);

}  // namespace sortal
