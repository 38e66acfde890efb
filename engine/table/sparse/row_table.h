// Plain columns that go with the rows of a matrix or an alignment, such as their names, weights or labels.
#pragma once

#include "engine/table/sparse/wide_input.h"
#include "engine/table/staging/row_source.h"

namespace sortal {

class RowTable {
 public:
  // The names of the input's rows, if it has any.
  explicit RowTable(const WideInput& input);
  // With the columns of a table. If `by_name` and the input's rows have names, its first column has those, in any order
  // and among others. Otherwise it has the same rows in the same order.
  RowTable(const WideInput& input, RowSource& table, bool by_name, const ReadOptions& options);

  const std::vector<std::string>& names() const { return names_; }
  bool has_ids() const { return !input_->row_names.empty(); }  // Then they are the first column.
  void stage(RowRange range, std::span<ColumnStager> stagers) const;

 private:
  void match_names(const TextColumn& ids);

  const WideInput* input_;
  std::vector<std::string> names_;
  std::vector<TextColumn> columns_;  // All but the IDs.
  std::vector<size_t> places_;       // Of each of the input's rows, in those.
};

}  // namespace sortal
