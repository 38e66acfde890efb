// Finds a last row that holds totals, in a table that is read whole or in rounds.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/table/column_info.h"
#include "engine/table/staging/staging.h"

namespace sortal {

// The sum of a column's numbers, and how many are not zero, which is counted only as far as matters.
using ColumnSum = std::array<double, 2>;
void add_to_sum(std::span<const double> numbers, ColumnSum& sum);

bool is_total_word(std::string_view text);

// One cell of the last row.
struct LastCell {
  std::string column;
  std::string text;
  bool is_value = false;           // Other rows have the same text, so it is no label.
  bool among_words = false;        // Its column holds words.
  std::optional<double> number;    // NaN if it is missing. None if the column is not modelled.
  std::function<ColumnSum()> sum;  // Of its column, itself included.
};

// What is wrong, if the row is called a total or holds the sums of the others. Otherwise empty.
std::string totals_fault(const std::string& place, std::span<const LastCell> cells);

// Follows the rows that stream to a model.
class TotalsWatch {
 public:
  // For each of the input's columns, its name and the model's column, or null.
  TotalsWatch(const Staging& staging, std::vector<std::string> names, std::vector<const ColumnInfo*> known);

  // Throws InputError once the input has ended in a row of totals.
  void add(const std::vector<Piece>& pieces);

 private:
  std::string fault_of(const Piece& piece, size_t row) const;

  const Staging* staging_;
  std::vector<std::string> names_;
  std::vector<const ColumnInfo*> known_;
  std::vector<std::optional<ColumnSum>> sums_;
  uint64_t rows_ = 0;
  std::string fault_;
};

}  // namespace sortal
