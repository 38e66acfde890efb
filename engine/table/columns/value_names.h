// The values of a categorical column: which spellings are one value, their order, and the code of a cell.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/table/column_info.h"
#include "engine/table/columns/column_profile.h"

namespace sortal {

struct ValueNames {
  std::vector<std::string> values;      // By code.
  std::vector<std::string> merged;      // Spellings that differ only in case, and were made one value.
  std::vector<std::string> kept_apart;  // Spellings that differ only in case or a full stop, and stay distinct.
};

// With `by_size`, equal numbers are one value however they are written. Otherwise 1.1 and 1.10 are two.
ValueNames name_values(const ColumnProfile& profile, bool by_size);

class ValueIndex {
 public:
  explicit ValueIndex(const ColumnInfo& column);

  // The code of a missing cell, and of a value that is not known.
  uint16_t missing_code() const { return missing_code_; }
  uint16_t unknown_code() const { return unknown_code_; }
  uint16_t code_of(std::string_view text, Cell cell) const;

 private:
  std::unordered_map<std::string, uint16_t> exact_;
  std::unordered_map<std::string, uint16_t> folded_;
  std::unordered_map<double, uint16_t> numbers_;
  uint16_t unknown_code_;
  uint16_t missing_code_;
};

}  // namespace sortal
