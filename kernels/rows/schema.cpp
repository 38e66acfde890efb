#include "kernels/rows/schema.h"

namespace sortal {

size_t Schema::add_categorical(size_t values, std::vector<uint32_t> ranks) {
  Column column;
  column.categories = add_categorical_feature(values);
  column.ranks = std::move(ranks);
  columns_.push_back(std::move(column));
  return columns_.size() - 1;
}

size_t Schema::add_numeric(NumericScale scale) {
  Column column;
  if (scale.spike) column.flag = add_categorical_feature(2);
  column.linear = add_real_feature(false);
  if (scale.has_log) column.logarithm = add_real_feature(true);
  column.countable =
      scale.range.counts && scale.range.high <= kLargestCount && scale.range.high <= kLinearSpreads * scale.spread;
  column.categories = add_categorical_feature(scale.bins());
  column.scale = std::move(scale);
  columns_.push_back(std::move(column));
  return columns_.size() - 1;
}

size_t Schema::add_sparse(std::shared_ptr<const SparseLayout> layout) {
  sparse_ = std::move(layout);
  return sparse_column_ = add_categorical(1);
}

uint32_t Schema::add_categorical_feature(size_t values) {
  categorical_.push_back(
      {static_cast<uint32_t>(values), static_cast<uint32_t>(slots_), static_cast<uint32_t>(row_bytes_)});
  slots_ += values + 1;
  row_bytes_ += categorical_.back().wide() ? 2 : 1;
  return categorical_.size() - 1;
}

uint32_t Schema::add_real_feature(bool logarithm) {
  real_.push_back({static_cast<uint32_t>(columns_.size()), static_cast<uint32_t>(slots_),
                   static_cast<uint32_t>(row_bytes_), logarithm});
  slots_ += 3;
  row_bytes_ += sizeof(float);
  return real_.size() - 1;
}

}  // namespace sortal
