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
  std::vector<std::string> merged;      // Spellings that differ only in case or a point, and were made one value.
  std::vector<std::string> kept_apart;  // Spellings that differ only in case or a full stop, and stay distinct.
};

// With `by_size`, equal numbers are one value however they are written. Otherwise 1.1 and 1.10 are two.
ValueNames name_values(const ColumnProfile& profile, bool by_size);

// Makes the column one of no and yes, in which the choice is yes and its blank cells are no.
void make_yes_or_no(ColumnInfo& column, std::string choice, uint64_t blanks);

class ValueIndex {
 public:
  // With `in_list`, the cells are those of the column that lists this one among its choices.
  explicit ValueIndex(const ColumnInfo& column, bool in_list = false);

  // The code of a missing cell, and of a value that is not known.
  uint16_t missing_code() const { return missing_code_; }
  uint16_t unknown_code() const { return unknown_code_; }
  uint16_t code_of(std::string_view text, Cell cell) const;

 private:
  std::optional<uint16_t> code_of_tick(std::string_view text, Cell cell) const;

  std::string choice_;  // Folded. Empty unless the cells are ticks or lists.
  std::string list_separator_;
  std::unordered_map<std::string, uint16_t> exact_;
  std::unordered_map<std::string, uint16_t> folded_;
  std::unordered_map<double, uint16_t> numbers_;
  uint16_t unknown_code_;
  uint16_t missing_code_;
};

}  // namespace sortal
