// A matrix or an alignment, held without its zeros or its consensus. It can become one sparse column, or plain ones.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/table/column_info.h"
#include "engine/table/staging/column_stager.h"
#include "kernels/rows/sparse_rows.h"

namespace sortal {

struct RowRange {
  size_t first = 0;
  size_t count = 0;
};

struct SparseColumn {
  ColumnInfo info;
  std::shared_ptr<const SparseLayout> layout;
  SparseRows rows;
};

class WideInput {
 public:
  virtual ~WideInput() = default;

  virtual size_t rows() const = 0;
  virtual std::string column_name(size_t column) const = 0;

  // Whether it is to be a sparse column, where the user has not said. Throws InputError for cells that are surely
  // wrong.
  virtual bool suits_sparse_store() const = 0;
  // Of these rows, whose first has the number `first_row` among those of all processes. Adds notes for the user.
  virtual SparseColumn encode(RowRange own, uint64_t first_row, Collective& collective,
                              std::vector<std::string>& notes) const = 0;
  // All rows, in the items of a model. Columns are matched by name.
  virtual SparseRows encode_like(const ColumnInfo& known, const SparseLayout& layout,
                                 std::vector<std::string>& notes) const = 0;

  // The columns that are worth reading as plain ones: for a model if one is given, and otherwise for a fit.
  virtual std::vector<uint32_t> plain_columns(const std::vector<ColumnInfo>* model) const = 0;
  // Adds these rows of those columns to a stager each.
  virtual void stage(RowRange range, std::span<const uint32_t> columns, std::span<ColumnStager> stagers) const = 0;

  std::vector<std::string> row_names;  // One for each row, or none.
  std::vector<std::string> notes;
};

}  // namespace sortal
