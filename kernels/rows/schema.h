// The columns that take part in the message. Each is stored as one or more features.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/rows/numeric_scale.h"
#include "kernels/rows/sparse_rows.h"

namespace sortal {

inline constexpr size_t kMaxValues = 65535;  // In one categorical column.
inline constexpr size_t kMaxClasses = 16384;
// Above this, the score of a count loses too many digits as a float, and the normal code is as short.
inline constexpr size_t kLargestCount = 4096;

// Cells are codes below `values`; the code `values` itself means missing.
struct CategoricalFeature {
  uint32_t values = 0;
  uint32_t slot = 0;                          // Statistics: one count for each value from here on, then their sum.
  uint32_t offset = 0;                        // Bytes for each row that come before this feature in a block.
  bool wide() const { return values > 255; }  // Two bytes a cell, not one.
};

// Cells are floats; NaN means missing, or the column's spike.
struct RealFeature {
  uint32_t column = 0;
  uint32_t slot = 0;  // Statistics: count, sum, sum of squares.
  uint32_t offset = 0;
  bool logarithm = false;
};

struct Column {
  static constexpr uint32_t kNone = UINT32_MAX;

  std::optional<NumericScale> scale;  // Absent for a categorical column.
  uint32_t categories = kNone;        // The categorical feature with the column's values, or its bins.
  uint32_t flag = kNone;              // The categorical feature that is 1 at the spike, else 0.
  uint32_t linear = kNone;            // The real feature with standard values.
  uint32_t logarithm = kNone;         // The real feature with standard logarithms.
  bool countable = false;             // Counts that are small enough for the codes of counts.
  // For categories with an order: each value's place in it, from 0. Otherwise empty.
  std::vector<uint32_t> ranks;
};

class Schema {
 public:
  // Each returns the number of the new column.
  size_t add_categorical(size_t values, std::vector<uint32_t> ranks = {});
  size_t add_numeric(NumericScale scale);
  // At most one. To what knows only features, it looks like a categorical column with one value.
  size_t add_sparse(std::shared_ptr<const SparseLayout> layout);

  const std::vector<Column>& columns() const { return columns_; }
  const std::vector<CategoricalFeature>& categorical() const { return categorical_; }
  const std::vector<RealFeature>& real() const { return real_; }
  const NumericScale& scale_of(const RealFeature& feature) const { return columns_[feature.column].scale.value(); }
  size_t row_bytes() const { return row_bytes_; }
  const SparseLayout* sparse() const { return sparse_.get(); }  // Null without a sparse column.
  uint32_t sparse_column() const { return sparse_column_; }
  // With the cells of the sparse column.
  double mean_row_bytes() const {
    return static_cast<double>(row_bytes_) + (sparse_ ? sizeof(SparseCell) * sparse_->cells_in_a_row : 0);
  }

  // The statistics of one class are this many numbers. Slot 0 is its mass.
  size_t slots() const { return slots_; }

 private:
  uint32_t add_categorical_feature(size_t values);
  uint32_t add_real_feature(bool logarithm);

  std::vector<Column> columns_;
  std::vector<CategoricalFeature> categorical_;
  std::vector<RealFeature> real_;
  std::shared_ptr<const SparseLayout> sparse_;
  uint32_t sparse_column_ = Column::kNone;
  size_t slots_ = 1;
  size_t row_bytes_ = 0;
};

}  // namespace sortal
