// Builds lines of numbers and text, quickly enough for a file of millions of them.
#pragma once

#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/model.h"

namespace sortal {

// Each cell is written with a comma after it, and end_line() turns the last comma into a line break.
// Each worker has its own, so none shares a cache line.
class alignas(64) CsvLines {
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

  // As integer(), and quicker when the numbers follow each other: all but the last two digits seldom change.
  void row_number(uint64_t number) {
    if (number < 100) return integer(number);
    if (number - hundred_ >= 100) {
      hundred_ = number / 100 * 100;
      leading_size_ = std::to_chars(leading_, std::end(leading_), number / 100).ptr - leading_;
    }
    const auto rest = static_cast<uint8_t>(number - hundred_);
    char* at = room(kNumberBytes);
    char* last = at + leading_size_;
    std::memcpy(at, leading_, sizeof leading_);
    last[0] = static_cast<char>('0' + rest / 10);
    last[1] = static_cast<char>('0' + rest % 10);
    end_cell(last + 2);
  }

  static bool rounds_to_one(double number) { return number > 0.9999996 && number <= 1; }
  // Rounded to six decimals, of which trailing zeros are dropped but for one.
  void decimal(double number) {
    if (rounds_to_one(number)) return raw("1.0");  // Most probabilities.
    if (!(std::abs(number) < 1e9)) return exact(number);
    char* at = room(kNumberBytes);
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and llround would be a call for each cell.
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

  // As decimal() down to 0.001, and below that to four digits, such as 1.234e-09.
  void small_probability(double probability);
  // The shortest text that reads back as this number.
  void exact(double number);
  // A number, or the name of the category with this code.
  void value(const ColumnInfo& column, double value);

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
  uint64_t hundred_ = 0;  // Of the last row number, whose leading digits follow.
  char leading_[24] = {};
  size_t leading_size_ = 0;
};

// Formats runs of rows in parallel, a bounded number at a time. Calls of `write` come in order, from any thread.
void write_lines(size_t rows, size_t cells_in_row, int threads,
                 const std::function<void(size_t begin, size_t end, CsvLines&)>& format,
                 const std::function<void(std::string_view)>& write);

// The name of each class, as a valid cell.
std::vector<std::string> class_cells(const Model& model);

// The header of a file with a line for each input row: row, the ID column if it has a name, and then `others`.
// An ID column that shares a name with one of these is told apart by the suffix _id.
std::string row_header(const std::string& id, const std::vector<std::string>& others);

}  // namespace sortal
