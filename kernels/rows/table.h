// The packed table: blocks of rows, each stored feature by feature.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kernels/base/parallel.h"
#include "kernels/rows/schema.h"

namespace sortal {

// Kernels take rows in tiles of this size, and blocks are padded to whole tiles.
inline constexpr size_t kTileRows = 64;

// No result depends on where one block ends and the next begins, so blocks may have any size.
class Block {
 public:
  // Every column must then be set, once. The schema must outlive the block.
  Block(const Schema& schema, size_t rows);

  // One entry for each row. A code is below the column's number of values Q, or equals Q for a missing cell.
  void set_codes(size_t column, std::span<const uint8_t> codes);
  void set_codes(size_t column, std::span<const uint16_t> codes);
  // One entry for each row, in the column's own units; NaN for a missing cell.
  void set_numbers(size_t column, std::span<const double> numbers);
  // The schema's sparse column.
  void set_sparse(SparseRows rows);
  // Makes every cell of the column missing.
  void clear(size_t column);
  // Frequencies, none below zero. Without them each row counts once.
  void set_weights(std::vector<double> weights) { weights_ = std::move(weights); }

  const Schema& schema() const { return *schema_; }
  size_t rows() const { return rows_; }
  const std::vector<double>& weights() const { return weights_; }
  double weight(size_t row) const { return weights_.empty() ? 1.0 : weights_[row]; }

  // The cells of the feature with this offset.
  template <class Cell>
  Cell* cells(uint32_t offset) {
    assert(offset <= schema_->row_bytes());
    return reinterpret_cast<Cell*>(bytes_.get() + offset * stride_);
  }
  template <class Cell>
  const Cell* cells(uint32_t offset) const {
    assert(offset <= schema_->row_bytes());
    return reinterpret_cast<const Cell*>(bytes_.get() + offset * stride_);
  }
  uint32_t code(const CategoricalFeature& feature, size_t row) const {
    return feature.wide() ? cells<uint16_t>(feature.offset)[row] : cells<uint8_t>(feature.offset)[row];
  }
  float number(const RealFeature& feature, size_t row) const { return cells<float>(feature.offset)[row]; }

  const SparseRows& sparse() const { return *sparse_; }

  // Whether a cell of this categorical feature may be missing. Whoever writes cells directly must say so.
  bool has_missing(size_t feature) const { return has_missing_[feature] != 0; }
  void set_has_missing(size_t feature, bool missing) { has_missing_[feature] = missing ? 1 : 0; }

  // All cells as bytes, to send to a process with the same schema.
  std::span<std::byte> bytes() { return {bytes_.get(), stride_ * schema_->row_bytes()}; }

 private:
  template <class Code>
  void copy_codes(size_t column, std::span<const Code> codes);

  const Schema* schema_;
  size_t rows_;
  size_t stride_;
  std::shared_ptr<std::byte[]> bytes_;  // A copy shares the cells, but has weights of its own.
  std::shared_ptr<const SparseRows> sparse_;
  std::vector<double> weights_;
  std::vector<uint8_t> has_missing_;
};

struct KeptLookups;

class Table {
 public:
  explicit Table(std::shared_ptr<const Schema> schema)
      : schema_(std::move(schema)), has_missing_(schema_->categorical().size()) {}

  void append(Block block);

  const Schema& schema() const { return *schema_; }
  const std::shared_ptr<const Schema>& shared_schema() const { return schema_; }
  const std::vector<Block>& blocks() const { return blocks_; }
  size_t first_row(size_t block) const { return starts_[block]; }
  size_t rows() const { return starts_.back(); }
  bool weighted() const { return weighted_; }

  // Whether a cell of this categorical feature may be missing.
  bool has_missing(size_t feature) const { return has_missing_[feature] != 0; }

  // Null unless the table is one wide block.
  KeptLookups* kept_lookups() const { return kept_lookups_.get(); }

  // The given rows, with their weights, as one block. They must rise, unless the table is one block.
  Block gather(std::span<const uint32_t> rows, const Workers& workers = {}) const;

 private:
  std::shared_ptr<const Schema> schema_;
  std::vector<Block> blocks_;
  std::vector<size_t> starts_{0};
  std::vector<uint8_t> has_missing_;
  bool weighted_ = false;
  std::shared_ptr<KeptLookups> kept_lookups_;
};

}  // namespace sortal
