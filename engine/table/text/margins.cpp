#include "engine/table/text/margins.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "engine/table/cells/lexicon.h"
#include "engine/table/unicode.h"

namespace sortal {
namespace {

constexpr size_t kLongestFootnote = 4096;

bool is_blank_row_byte(char c, char separator) {
  return c == separator || c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

// The length of whole records without the last ones that have no filled cell.
size_t length_before_blank_rows(std::string_view records, char separator) {
  size_t end = records.size();
  while (end > 0 && is_blank_row_byte(records[end - 1], separator)) --end;
  if (end == 0) return 0;
  end = records.find_first_of("\r\n", end);
  return end + (records.substr(end).starts_with("\r\n") ? 2 : 1);
}

// "Source: ...", "* provisional figures", and the "(20 rows)" of a database's shell.
bool opens_like_a_footnote(std::string_view text) {
  const std::string small = folded(text);
  for (const std::string_view word : {"source", "sources", "data source", "note", "notes", "footnotes", "quelle",
                                      "fuente", "fonte", "bron", "anmerkung", "nota", "base"}) {
    const std::string_view rest = small.starts_with(word) ? trimmed(std::string_view(small).substr(word.size())) : "";
    if (rest.starts_with(':') || rest.starts_with("- ") || rest.starts_with("\u2013")) return true;
  }
  for (const std::string_view start : {"n = ", "data from ", "exported ", "generated ", "downloaded ", "copyright "}) {
    if (small.starts_with(start) && std::count(small.begin(), small.end(), ' ') > 1) return true;
  }
  if (small.starts_with('(') && (small.ends_with(" rows)") || small.ends_with(" rows affected)"))) return true;
  return small.starts_with("# ") || small == "```" || small.starts_with("\u00A9") ||
         (small.starts_with('*') && count_words(small) > 1);
}

// The text of a line that may be in a footer.
std::optional<std::string> footnote_text(std::string_view line, const FileLayout& layout) {
  const size_t width = layout.names.size();
  if (width < 2 || line.size() > kLongestFootnote + 3 * width) return {};
  if (layout.separator == ' ') {
    return opens_like_a_footnote(trimmed(line)) ? std::optional(std::string(trimmed(line))) : std::nullopt;
  }
  const std::string padded = std::string(line).append(kTextPadding, ' ');
  Marks marks;
  marks.find(std::string_view(padded).substr(0, line.size()), layout.separator);
  if (marks.records() != 1) return {};
  std::string first;
  std::string scratch;
  size_t filled = 0;
  for (size_t position = 0; position < marks.cells_in(0); ++position) {
    std::string_view cell = marks.cell(0, position);
    if (!unquote(cell, scratch)) return {};
    if (position == 0) first = cell;
    filled += !cell.empty();
  }
  const bool sparse = filled == 1 || marks.cells_in(0) < width || (2 * filled <= width && opens_like_a_footnote(first));
  return !first.empty() && sparse ? std::optional(first) : std::nullopt;
}

// It must be wordier than the first column's values, as a row may have nothing but its name.
bool starts_a_footer(const std::string& text, bool after_gap, const FileLayout& layout) {
  constexpr size_t kWordsInAName = 3;
  if (opens_like_a_footnote(text)) return after_gap || layout.first_column_words <= kWordsInAName;
  const size_t words = count_words(text);
  if (after_gap) return words > std::max<size_t>(layout.first_column_words, 1);
  const bool is_prose = layout.first_column_words == 0 || text.ends_with('.') || text.find(": ") != std::string::npos;
  return is_prose && layout.first_column_words < kWordsInAName && words >= layout.first_column_words + kWordsInAName;
}

}  // namespace

bool is_comment(const Marks& marks, size_t record, size_t width, char separator) {
  const std::string_view line = marks.record(record);
  if (width < 2 || !line.starts_with('#')) return false;
  const std::string_view first = trimmed(marks.cell(record, 0));
  const size_t cells = marks.cells_in(record);
  if (separator == ' ') return first == "#" || (cells != width && !is_digit(line[1]));
  // A spreadsheet pads a comment with separators.
  if (first.starts_with("# ") && is_blank_row(line.substr(marks.cell(record, 0).size()), separator)) return true;
  if (cells == width ||
      (cells > width && is_blank_row(line.substr(marks.cell(record, width).data() - line.data()), separator))) {
    return false;
  }
  return first.starts_with("##") || first.starts_with("# ") ||
         (!is_digit(line[1]) && (cells == 1 || first.find(' ') != std::string_view::npos));
}

bool is_blank_row(std::string_view line, char separator) {
  return std::all_of(line.begin(), line.end(), [&](char c) { return is_blank_row_byte(c, separator); });
}

bool may_be_in_footer(std::string_view line, const FileLayout& layout) {
  return footnote_text(line, layout).has_value();
}

Tail find_tail(std::string_view records, const FileLayout& layout) {
  Tail tail;
  tail.doubtful = tail.rows_end = length_before_blank_rows(records, layout.separator);
  for (size_t lines = 0; lines < kMostFooterLines && tail.doubtful > 0; ++lines) {
    const std::string_view above = records.substr(0, tail.doubtful);
    const size_t start = above.find_last_of("\r\n", above.find_last_not_of("\r\n")) + 1;
    const std::string_view line = above.substr(start);
    const std::optional<std::string> text = footnote_text(line, layout);
    // A line with a quote may be the end of a cell that began further up.
    if (!text || (line.find('"') != std::string_view::npos &&
                  find_record_ends(above.substr(0, start), layout.separator).last != start)) {
      break;
    }
    tail.doubtful = length_before_blank_rows(above.substr(0, start), layout.separator);
    if (!starts_a_footer(*text, tail.doubtful < start, layout)) continue;
    tail.rows_end = tail.doubtful;
    tail.footer = *text;
  }
  return tail;
}

size_t count_words(std::string_view text) {
  size_t words = 0;
  bool counted = false;
  for (const char c : text) {
    const bool letter = is_ascii_letter(c) || (c & 0x80) != 0;
    words += letter && !counted;
    counted = c != ' ' && (counted || letter);
  }
  return words;
}

}  // namespace sortal
