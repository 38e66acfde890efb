// Turns pieces into blocks, once the types and values of their columns are settled.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/table/column_info.h"
#include "engine/table/columns/value_names.h"
#include "engine/table/staging/staging.h"
#include "kernels/rows/table.h"

namespace sortal {

struct PackedColumn {
  const ColumnInfo* info = nullptr;
  const ValueIndex* values = nullptr;  // Null for a numeric column.
  std::optional<size_t> source;        // The column of the pieces, unless they lack it.
};

struct UnseenCell {
  size_t column = 0;  // Among the packed columns.
  size_t row = 0;
};

class Packer {
 public:
  // One for each thread.
  struct alignas(128) Workspace {
    std::vector<uint8_t> narrow;
    std::vector<uint16_t> wide;
    std::vector<double> numbers;
    std::vector<UnseenCell> unseen;  // Grows by the cells, of weight above 0, whose value is not known.
    std::set<size_t> with_marks;     // Grows by the input's numeric columns in which a mark or a code meant missing.
  };

  Packer(const Staging& staging, std::vector<PackedColumn> columns);

  // Finds the codes of the dictionaries' new entries. Call it after reading and before packing.
  void learn_entries(int threads);
  // The columns of one use. A word in a numeric column is an error, except in a row of weight 0.
  Block pack(const Piece& piece, ColumnUse use, const Schema& schema, Workspace& workspace) const;
  // By their number.
  std::vector<std::vector<uint16_t>> labels(const Piece& piece, Workspace& workspace) const;

  const std::vector<PackedColumn>& columns() const { return columns_; }

 private:
  struct EntryCodes {
    std::vector<uint16_t> codes;
    bool has_unknown = false;
  };

  const EntryCodes& entry_codes(const Piece& piece, size_t column) const {
    return entry_codes_[column * staging_->workers() + piece.worker];
  }
  void set_codes(const Piece& piece, size_t column, Block& block, Workspace& workspace) const;
  const std::vector<uint16_t>& wide_codes(const Piece& piece, size_t column, Workspace& workspace) const;
  std::span<const double> numbers(const Piece& piece, const PackedColumn& column, Workspace& workspace) const;

  const Staging* staging_;
  std::vector<PackedColumn> columns_;
  std::vector<EntryCodes> entry_codes_;
};

}  // namespace sortal
