// Opens any table for a fit or for a model. A matrix or an alignment becomes a source with few columns or none, beside
// which it is held whole; or, if it is to be plain columns, a source of those.
#pragma once

#include "engine/table/sparse/wide_input.h"
#include "engine/table/staging/row_source.h"

namespace sortal {

// `model` has the columns that the rows are to be matched with, or is null for a fit. Every process reads all of a
// matrix or an alignment, and gets its share of the rows.
std::unique_ptr<RowSource> open_table(const std::vector<std::string>& paths, const ReadOptions& options,
                                      Collective& collective, const std::vector<ColumnInfo>* model = nullptr);

// For one process. `beside` may be null, and otherwise has further columns for the same rows.
std::unique_ptr<RowSource> open_table(std::shared_ptr<const WideInput> input, RowSource* beside,
                                      const ReadOptions& options, const std::vector<ColumnInfo>* model = nullptr);

// For one process: the source itself, unless it is a long table.
std::unique_ptr<RowSource> open_table(std::unique_ptr<RowSource> source, const ReadOptions& options,
                                      const std::vector<ColumnInfo>* model = nullptr);

}  // namespace sortal
