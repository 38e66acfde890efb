// Builds lines of numbers and text, quickly enough for a file of millions of them.
#pragma once

#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/model.h"

namespace sortal {

// Each cell is written with a comma after it, and end_line() turns the last comma into a line break.
class CsvLines {
 public:
  // Text that is already a valid cell.
  void raw(std::string_view cell) {
    char* at = room(cell.size());
    std::memcpy(at, cell.data(), cell.size());
    end_cell(at + cell.size());
  }
  // A user's text, which stays text in a spreadsheet.
  void text(std::string_view text);

  void integer(uint64_t number) {
    char* at = room(kNumberBytes);
    end_cell(std::to_chars(at, at + kNumberBytes, number).ptr);
  }

  // Rounded to six decimals, of which trailing zeros are dropped but for one.
  void decimal(double number) {
    if (!(std::abs(number) < 1e9)) return significant(number, 9);
    char* at = room(kNumberBytes);
    const auto millionths = static_cast<uint64_t>(std::abs(number) * 1e6 + 0.5);
    if (number < 0 && millionths > 0) *at++ = '-';
    char* point = std::to_chars(at, at + 10, millionths / 1000000).ptr;
    const auto fraction = static_cast<uint32_t>(millionths % 1000000);
    // The leading 1 keeps the fraction's zeros, and then makes way for the point.
    char* end = std::to_chars(point, point + 7, fraction == 0 ? 10 : 1000000 + fraction).ptr;
    *point = '.';
    while (fraction != 0 && end[-1] == '0') --end;
    end_cell(end);
  }

  void significant(double number, int digits);

  void end_line() { bytes_[size_ - 1] = '\n'; }

  std::string_view view() const { return {bytes_.data(), size_}; }
  void clear() { size_ = 0; }

 private:
  static constexpr size_t kNumberBytes = 32;

  char* room(size_t bytes) {
    if (size_ + bytes + 1 > bytes_.size()) bytes_.resize(2 * (size_ + bytes + 1));
    return bytes_.data() + size_;
  }
  void end_cell(char* end) {
    *end = ',';
    size_ = end + 1 - bytes_.data();
  }

  std::string bytes_;
  size_t size_ = 0;
  std::string scratch_;
};

// The name of each class, as a valid cell.
std::vector<std::string> class_cells(const Model& model);

// The header of a file with a line for each input row: row, the ID column if it has a name, and then `others`.
// An ID column that shares a name with one of these is told apart by the suffix _id.
std::string row_header(const std::string& id, const std::vector<std::string>& others);

}  // namespace sortal
