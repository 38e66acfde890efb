// Lines among and below a table's rows that are not rows: comments, blank rows and footnotes.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "engine/table/text/file_layout.h"
#include "engine/table/text/tokeniser.h"

namespace sortal {

inline constexpr size_t kMostFooterLines = 20;

// A line that starts with # and could not be a row of a table of this width.
bool is_comment(const Marks& marks, size_t record, size_t width, char separator);

// Whether the line has no filled cell.
bool is_blank_row(std::string_view line, char separator);
// Whether the line has too little in it to be surely a row.
bool may_be_in_footer(std::string_view line, const FileLayout& layout);

// The end of some whole records, as it would be read if the file ended there.
struct Tail {
  size_t doubtful = 0;  // Where the last lines start that are blank or may be in a footer.
  size_t rows_end = 0;  // Where the footer, or else the last blank rows, start.
  std::string footer;   // The first cell of the footer, if there is one.
};

// kTextPadding bytes follow the records.
Tail find_tail(std::string_view records, const FileLayout& layout);

// The words in a text that have a letter.
size_t count_words(std::string_view text);

}  // namespace sortal
