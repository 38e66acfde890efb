// Finds where the cells and records of delimited text end, 64 bytes at a time.
//
// A record ends at a line feed, or at a carriage return that no line feed follows. So the last cell of a record may end
// in a carriage return. A quote opens only at the start of a cell, after any spaces, or straight after a closing quote;
// elsewhere it is an ordinary character.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace sortal {

// This many bytes must be readable after any text given to these functions. The first counts as the text's next byte.
inline constexpr size_t kTextPadding = 128;

class Marks {
 public:
  // The text must begin a record.
  void find(std::string_view text, char separator);

  size_t records() const { return records_; }  // Only whole ones.
  size_t first_cell(size_t record) const { return first_cells_[record]; }
  size_t cells_in(size_t record) const { return first_cells_[record + 1] - first_cells_[record]; }
  // Cell i starts at starts()[i] and ends before the byte at starts()[i + 1] - 1.
  const uint32_t* starts() const { return starts_.get(); }
  size_t record_start(size_t record) const { return starts_[first_cells_[record]]; }
  std::string_view cell(size_t record, size_t position) const {
    const uint32_t* start = &starts_[first_cells_[record] + position];
    return {text_ + start[0], start[1] - start[0] - 1};
  }
  std::string_view record(size_t record) const {
    return {text_ + record_start(record), record_start(record + 1) - record_start(record)};
  }

  bool has_quoted_line_ends() const { return quoted_line_ends_; }
  bool is_ascii() const { return ascii_; }

 private:
  const char* text_ = nullptr;
  std::unique_ptr<uint32_t[]> starts_;
  std::unique_ptr<uint32_t[]> first_cells_;
  size_t capacity_ = 0;
  size_t records_ = 0;
  bool quoted_line_ends_ = false;
  bool ascii_ = true;
};

// The records of marks that were found with a space for separator, with one space between their filled cells. The
// result is in `buffer`, with its padding.
std::string_view squeeze_spaces(const Marks& marks, std::string& buffer);

// Offsets just past a record's end, or 0 if no record ends in the text.
struct RecordEnds {
  size_t first = 0;
  size_t last = 0;
  bool ends_in_quotes = false;
};

// The text must begin a line.
RecordEnds find_record_ends(std::string_view text, char separator, bool starts_in_quotes = false);

// Line ends, in quotes or not. A carriage return at the very end counts as one.
size_t count_lines(std::string_view text);

}  // namespace sortal
