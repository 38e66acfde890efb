// How a delimited file is written, as found from its first lines.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/table/cells/number_text.h"
#include "engine/table/read_options.h"
#include "engine/table/text/text_source.h"

namespace sortal {

struct FileLayout {
  char separator = ',';
  bool aligned = false;  // The separator is a space, and a run of them counts once.
  NumberStyle style;
  bool shows_decimal_mark = false;  // Some number settles the mark, or an option does.
  std::vector<std::string> names;
  uint64_t body_offset = 0;  // The first byte after the header.
  uint64_t body_line = 1;    // Its line, from 1.
  size_t typical_row_bytes = 1;
  size_t first_column_words = 0;  // The most in any of its cells, by which a footnote is told from a row.
  std::vector<std::string> notes;
};

FileLayout find_layout(TextSource& source, TextFormat format);

// Names the unnamed by position, and numbers the names that repeat.
void make_names_distinct(std::vector<std::string>& names, std::vector<std::string>& notes);

// For each of the first file's columns, its place in another. Throws InputError unless they have the same.
std::vector<uint32_t> match_columns(const std::vector<std::string>& wanted, const std::string& first_file,
                                    const std::vector<std::string>& names, const std::string& file);

// What is wrong with a record. The same faults can be in a header or in a row.
std::string not_utf8_message();
std::string unfinished_record_message(bool in_quotes, size_t bytes);
std::string stray_quote_message(std::string_view field);

}  // namespace sortal
