// A matrix of counts that was written out in full, zeros and all.
#pragma once

#include "engine/table/columns/column_typing.h"
#include "engine/table/sparse/number_matrix.h"
#include "engine/table/staging/staging.h"

namespace sortal {

// The columns that would shape the classes, if all are counts and are to be one sparse column. Otherwise none.
std::vector<size_t> sparse_columns(const Staging& staging, const std::vector<Piece>& pieces, uint64_t total_rows,
                                   const std::vector<ColumnRequest>& requests,
                                   const std::vector<ColumnProfile>& profiles, Store store, Collective& collective);

// Gathers such columns, piece by piece.
class DenseCounts {
 public:
  DenseCounts(std::vector<size_t> columns, const std::vector<std::string>& names);

  void add(const Staging& staging, const Piece& piece);
  std::shared_ptr<NumberMatrix> finish();

 private:
  std::vector<size_t> columns_;
  std::vector<std::string> names_;
  NumberMatrix::Builder entries_;
  size_t rows_ = 0;
};

}  // namespace sortal
