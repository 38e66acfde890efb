// The first lines of a file, split into cells, from which its layout is judged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "engine/table/read_options.h"
#include "engine/table/text/text_source.h"
#include "engine/table/text/tokeniser.h"

namespace sortal {

class Head {
 public:
  Head(TextSource& source, const TextFormat& format);

  // If `aligned`, the separator is a space, and a run of them counts once.
  void split(char separator, bool aligned = false);

  char separator() const { return separator_; }
  std::string_view text() const { return std::string_view(text_).substr(0, text_.size() - kTextPadding); }
  size_t records() const { return written_.records(); }
  std::string_view record(size_t record) const { return written_.record(record); }
  const Marks& marks() const { return aligned_ ? squeezed_ : written_; }
  size_t cells_in(size_t record) const { return marks().cells_in(record); }
  std::string_view text_before(size_t record) const { return text().substr(0, written_.record_start(record)); }
  uint64_t offset_of(size_t record) const;
  uint64_t line_after(std::string_view start_of_text) const { return first_line_ + count_lines(start_of_text); }
  uint64_t line_of(size_t record) const { return line_after(text_before(record)); }

  bool is_blank(size_t record) const;
  // Without its quotes. Empty past the end of the record.
  std::string cell(size_t record, size_t position) const;
  size_t filled_cells(size_t record) const;
  // The commonest number of cells in a record, the earliest if several are as common, and how many records have it.
  std::pair<size_t, size_t> usual_width() const;

  [[noreturn]] void fail(uint64_t line, const std::string& message) const;
  [[noreturn]] void fail_without_header() const;

 private:
  void load(std::string_view head, size_t asked, size_t skip_lines);

  std::string name_;
  std::string text_;
  size_t skipped_ = 0;
  uint64_t first_line_ = 1;
  size_t file_bytes_ = 0;
  bool whole_file_ = false;
  char separator_ = ',';
  bool aligned_ = false;
  Marks written_;
  std::string squeezed_text_;
  Marks squeezed_;
};

}  // namespace sortal
