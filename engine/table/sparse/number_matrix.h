// A matrix of numbers, by rows, without its zeros.
#pragma once

#include <functional>

#include "engine/table/sparse/wide_input.h"

namespace sortal {

struct MatrixEntry {
  uint32_t row = 0;
  uint32_t column = 0;
  double value = 0;
};

// Whether counts of this shape are stored sparsely. `columns` are those with a cell that is not zero.
bool is_sparse_shape(double rows, double columns, double cells, bool only_ones);

// Throws InputError if a matrix of this size is past a limit.
void check_matrix_size(uint64_t rows, uint64_t columns, uint64_t entries, const std::string& name);

class NumberMatrix final : public WideInput {
 public:
  // Gathers entries in any order, and remembers where the first ones stand that are no counts.
  class Builder {
   public:
    // `place` names the entry for a message, and is called only if it is no count.
    template <class Place>
    void add(uint32_t row, uint32_t column, double value, const Place& place) {
      if (value == 0) return;
      if (!is_count(value)) note_fault(value, place);
      entries_.push_back({row, column, value});
    }
    void reserve(size_t entries) { entries_.reserve(entries); }
    size_t size() const { return entries_.size(); }
    void transpose();
    // Entries for one cell are added up.
    std::shared_ptr<NumberMatrix> finish(size_t rows, size_t columns);

   private:
    static bool is_count(double value);
    void note_fault(double value, const std::function<std::string()>& place);

    std::vector<MatrixEntry> entries_;
    std::string negative_;
    std::string other_fault_;
  };

  size_t rows() const override { return ends_.size(); }
  size_t columns() const { return columns_; }
  std::string column_name(size_t column) const override;
  // Its rows follow those that are here. It has as many columns.
  void append(const NumberMatrix& more);

  bool suits_sparse_store() const override;
  SparseColumn encode(RowRange own, uint64_t first_row, Collective& collective,
                      std::vector<std::string>& more_notes) const override;
  SparseRows encode_like(const ColumnInfo& known, const SparseLayout& layout,
                         std::vector<std::string>& more_notes) const override;
  std::vector<uint32_t> plain_columns(const std::vector<ColumnInfo>* model) const override;
  void stage(RowRange range, std::span<const uint32_t> columns, std::span<ColumnStager> stagers) const override;

  std::vector<std::string> column_names;  // Without them, columns are 1, 2, ...

 private:
  size_t start_of(size_t row) const { return row == 0 ? 0 : ends_[row - 1]; }
  std::vector<uint32_t> filled_columns() const;
  void require_counts() const;
  // Columns whose item is Column::kNone are left out.
  SparseRows rows_as_items(RowRange range, std::span<const uint32_t> item_of) const;

  size_t columns_ = 0;
  std::vector<uint64_t> ends_;
  std::vector<uint32_t> indices_;
  std::vector<double> values_;
  // Each is the place and the value of the first such entry, or is empty.
  std::string negative_;
  std::string other_fault_;
};

}  // namespace sortal
