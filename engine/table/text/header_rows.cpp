#include "engine/table/text/header_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "engine/table/cells/lexicon.h"
#include "engine/table/csv_cell.h"
#include "engine/table/limits.h"
#include "engine/table/text/margins.h"
#include "engine/table/text/second_header.h"
#include "engine/table/unicode.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

constexpr size_t kMostTitleLines = 100;

bool is_title(const Head& head, size_t record, size_t width) {
  const size_t filled = head.filled_cells(record);
  const size_t cells = head.cells_in(record);
  if (filled == 0 || (cells != width && head.record(record).starts_with('#'))) return true;
  if (head.record(record).starts_with("sep=")) return true;
  if (cells != width) {
    const bool gap_follows = record + 2 < head.records() && head.is_blank(record + 1) && cells < width;
    return gap_follows || (filled < width && filled <= std::max<size_t>(width / 2, 1));
  }
  // A spreadsheet pads a title with separators. A header may lack the name of the index, or of columns that are empty.
  if (filled == width || (filled + 1 == width && head.cell(record, 0).empty())) return false;
  size_t fullest = 0;
  for (size_t next = record + 1; next < std::min(head.records(), record + 12); ++next) {
    fullest = std::max(fullest, head.filled_cells(next));
  }
  return 2 * filled <= fullest + 1 && filled < fullest;
}

// SurveyMonkey writes a question once, over the first of its columns, and leaves the first cells of the next row blank.
bool starts_two_row_header(const Head& head, size_t record) {
  if (record + 1 >= head.records() || head.filled_cells(record) < 2 || !head.cell(record + 1, 0).empty()) return false;
  for (size_t position = 0; position < head.cells_in(record); ++position) {
    if (head.cell(record, position).empty() && head.cell(record + 1, position).empty()) return false;
  }
  return judge_row(head, record, record + 1) == RowVerdict::kHeader;
}

bool has_number(const Head& head, size_t record) {
  for (size_t position = 0; record < head.records() && position < head.cells_in(record); ++position) {
    if (parse_number(head.cell(record, position), {})) return true;
  }
  return false;
}

// NumPy and gnuplot write the names as a last comment.
bool is_commented_header(const Head& head, size_t record, size_t width) {
  if (head.separator() != ' ' || !head.record(record).starts_with('#') || !has_number(head, record + 1)) return false;
  const bool fits =
      head.cells_in(record) == width || (head.cells_in(record) == width + 1 && head.cell(record, 0) == "#");
  return fits && !head.record(record + 1).starts_with('#');
}

// The header, or without one the first row.
size_t find_first_record(const Head& head, size_t width, bool has_header, std::vector<std::string>& notes) {
  const auto is_remark = [&](size_t record) { return is_comment(head.marks(), record, width, head.separator()); };
  size_t first = 0;
  while (first < head.records() && (head.is_blank(first) || (!has_header && is_remark(first)))) ++first;
  if (first == head.records()) head.fail_without_header();
  if (!has_header) return first;
  size_t header = first;
  size_t titles = 0;
  for (; header < head.records() && titles < kMostTitleLines; ++header) {
    if (is_commented_header(head, header, width)) break;
    if (is_remark(header)) continue;
    if (!is_title(head, header, width) || starts_two_row_header(head, header)) break;
    ++titles;
  }
  if (header == first || header == head.records() || titles == kMostTitleLines) return first;
  notes.push_back(fmt::format("The header is on line {}. What stands above it was skipped: {}.", head.line_of(header),
                              shown(trimmed(head.record(first)))));
  return header;
}

size_t count_header_rows(const Head& head, size_t header, const TextFormat& format) {
  if (format.header_rows) return std::clamp<size_t>(*format.header_rows, 1, head.records() - header);
  for (const size_t rows : {2, 3}) {
    if (holds_import_ids(head, header + rows - 1)) return rows;
  }
  for (size_t rows = 1;; ++rows) {
    const RowVerdict verdict = judge_row(head, header, header + rows);
    if (verdict == RowVerdict::kData) return rows;
    if (verdict == RowVerdict::kHeader) continue;
    head.fail(head.line_of(header + rows),
              fmt::format("{} has no value that other rows have, so it may be more of the header. Give {} if it is, or "
                          "{} if it is data",
                          shown(trimmed(head.record(header + rows))), spelled("header-rows", std::to_string(rows + 1)),
                          spelled("header-rows", std::to_string(rows))));
  }
}

// A name that spans several columns is completed by the row below it.
void complete_spanning_names(const Head& head, size_t second, std::vector<std::string>& names) {
  std::string spanning;
  for (size_t position = 0; position < names.size(); ++position) {
    const bool spans = names[position].empty() || (position + 1 < names.size() && names[position + 1].empty());
    if (!names[position].empty()) spanning = names[position];
    const std::string part = composed(head.cell(second, position));
    if (spans && !part.empty()) names[position] = spanning.empty() ? part : fmt::format("{} - {}", spanning, part);
  }
}

// R's write.table gives each row a quoted name, and the header no cell for it. Printed frames have no quotes.
bool rows_have_names(const Head& head, size_t header, bool aligned) {
  std::unordered_set<std::string> names;
  for (size_t record = header + 1; record < head.records(); ++record) {
    if (head.is_blank(record)) continue;
    const size_t cells = head.cells_in(record);
    if (cells != head.cells_in(header) + 1 || !(aligned || head.record(record).starts_with('"'))) return false;
    if (aligned && !names.insert(head.cell(record, 0)).second) return false;
  }
  return header + 3 < head.records() && !head.cell(header + 1, head.cells_in(header)).empty();
}

bool is_empty_below(const Head& head, size_t first, size_t position) {
  for (size_t record = first; record < head.records(); ++record) {
    if (position < head.cells_in(record) && !head.cell(record, position).empty()) return false;
  }
  return true;
}

void check_header_text(const Head& head, size_t body) {
  const std::string_view text = head.text_before(body);
  const size_t valid = std::min(valid_utf8_length(text), text.find('\0'));
  if (valid < text.size()) head.fail(head.line_after(text.substr(0, valid)), not_utf8_message());
}

std::vector<std::string> read_names(const Head& head, size_t first, bool has_header) {
  size_t width = head.cells_in(first);
  if (width > kMaxColumns) {
    head.fail(head.line_of(first), fmt::format("there are {} columns, and the limit is {}", width, kMaxColumns));
  }
  while (width > 1 && is_empty_below(head, first, width - 1)) --width;
  std::vector<std::string> names(width);
  if (!has_header) return names;
  std::string scratch;
  for (size_t position = 0; position < width; ++position) {
    std::string_view field = head.marks().cell(first, position);
    if (!unquote(field, scratch)) head.fail(head.line_of(first), stray_quote_message(field));
    if (field.size() > kMaxCellBytes) head.fail(head.line_of(first), "a column's name is over the limit of 1 MiB");
    names[position] = composed(trimmed(without_formula_guard(field)));
  }
  return names;
}

// Numbers make sense as names if they count the columns, or are years.
bool names_are_data(const std::vector<std::string>& names, NumberStyle style) {
  std::vector<double> numbers;
  for (const std::string& name : names) {
    if (const std::optional<double> number = parse_number(name, style)) numbers.push_back(*number);
  }
  if (numbers.empty()) return false;
  bool counting = numbers[0] == 0 || numbers[0] == 1;
  bool years = true;
  for (size_t i = 0; i < numbers.size(); ++i) {
    counting &= numbers[i] == numbers[0] + static_cast<double>(i);
    years &= is_whole(numbers[i]) && numbers[i] >= 1800 && numbers[i] <= 2200;
  }
  return !((counting || years) && numbers.size() > 1);
}

}  // namespace

HeaderRows read_header(const Head& head, const TextFormat& format, FileLayout& layout) {
  const bool has_header = format.header.value_or(true);
  const size_t width = head.usual_width().first;
  const size_t first = find_first_record(head, width, has_header, layout.notes);
  check_header_text(head, first + 1);
  std::vector<std::string>& names = layout.names;
  names = read_names(head, first, has_header);
  if (!has_header) return {first, first};
  if (is_commented_header(head, first, width) && names.size() > width) names.erase(names.begin());
  if (rows_have_names(head, first, layout.aligned)) names.insert(names.begin(), "row_name");

  const size_t rows = count_header_rows(head, first, format);
  if (rows == 1) return {first, first + 1};
  check_header_text(head, first + rows);
  if (names.size() <= head.cells_in(first + 1)) complete_spanning_names(head, first + 1, names);
  if (!format.header_rows) {
    layout.notes.push_back(fmt::format("The header has {} rows: line {}, {}, is not data. {} reads it as data.", rows,
                                       head.line_of(first + 1), shown(trimmed(head.record(first + 1))),
                                       spelled("header-rows", "1")));
  }
  return {first, first + rows};
}

void refuse_data_as_header(const Head& head, size_t header, const FileLayout& layout) {
  const Lexicon lexicon(kDefaultMissing, layout.style);
  if (!names_are_data(layout.names, layout.style)) return;
  for (size_t position = 0; position < layout.names.size(); ++position) {
    if (lexicon.read(layout.names[position]).kind != CellKind::kWord) continue;
    size_t numbers = 0;
    size_t words = 0;
    for (size_t record = header + 1; record < std::min(head.records(), header + 50); ++record) {
      if (position >= head.cells_in(record)) continue;
      const CellKind kind = lexicon.read(head.cell(record, position)).kind;
      words += kind == CellKind::kWord;
      numbers += kind != CellKind::kWord && kind != CellKind::kMissing;
    }
    if (numbers > 0 && words == 0) return;
  }
  head.fail(head.line_of(header),
            fmt::format("{} looks like data, not the names of columns. Give {} if it is data, or {} if it is not",
                        shown(trimmed(head.record(header))), spelled("no-header"), spelled("header")));
}

}  // namespace sortal
