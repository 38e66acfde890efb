#include "engine/table/text/file_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "engine/table/limits.h"
#include "engine/table/text/decimal_mark.h"
#include "engine/table/text/header_rows.h"
#include "engine/table/text/margins.h"
#include "engine/table/text/separator.h"
#include "engine/table/text/tokeniser.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

size_t most_words_in_first_column(const Head& head, size_t body) {
  size_t most = 0;
  for (size_t record = body; record < head.records(); ++record) {
    const size_t words = count_words(head.cell(record, 0));
    if (words > most && head.cells_in(record) == head.cells_in(body) && head.filled_cells(record) > 1) most = words;
  }
  return most;
}

}  // namespace

FileLayout find_layout(TextSource& source, TextFormat format) {
  FileLayout layout;
  if (const std::optional<SheetChoice>& sheet = source.sheet()) {
    format.separator = ',';
    format.decimal_mark = sheet->decimal_mark;
    if (!sheet->note.empty()) layout.notes.push_back(sheet->note);
  }
  Head head(source, format);
  const Separator separator = find_separator(head, format.separator);
  layout.separator = separator.mark;
  layout.aligned = separator.aligned;
  head.split(layout.separator, layout.aligned);

  const auto [first, body] = read_header(head, format, layout);
  layout.first_column_words = most_words_in_first_column(head, body);
  layout.body_offset = head.offset_of(body);
  layout.body_line = head.line_of(body);
  layout.typical_row_bytes = 1 + (head.offset_of(head.records()) - layout.body_offset) / (head.records() - first);

  if (format.decimal_mark) {
    layout.style = {*format.decimal_mark, true};
    layout.shows_decimal_mark = true;
  } else {
    find_number_style(head, body, layout);
  }
  if (!format.header) refuse_data_as_header(head, first, layout);
  return layout;
}

void make_names_distinct(std::vector<std::string>& names, std::vector<std::string>& notes) {
  const std::unordered_set<std::string> given(names.begin(), names.end());
  std::unordered_set<std::string> taken;
  std::vector<std::string> renamed;
  for (size_t position = 0; position < names.size(); ++position) {
    std::string& name = names[position];
    if (!name.empty() && taken.insert(name).second) continue;
    const bool repeated = !name.empty();
    name = repeated ? fmt::format("{} ({})", name, position + 1) : std::to_string(position + 1);
    while (given.contains(name) || !taken.insert(name).second) name += '_';
    if (repeated) renamed.push_back(name);
  }
  if (renamed.empty()) return;
  notes.push_back(fmt::format("Names that repeat now end in their column's position: {}.", shown_list(renamed)));
}

std::vector<uint32_t> match_columns(const std::vector<std::string>& wanted, const std::string& first_file,
                                    const std::vector<std::string>& names, const std::string& file) {
  const auto refuse = [&](const std::string& has, const std::string& name, const std::string& lacks) {
    throw InputError(
        fmt::format("{} has the column {}, and {} does not. Files that make one table need the same "
                    "columns",
                    has, shown(name), lacks));
  };
  std::unordered_map<std::string_view, uint32_t> unmatched;
  for (size_t position = 0; position < names.size(); ++position) unmatched.emplace(names[position], position);
  std::vector<uint32_t> positions;
  for (const std::string& name : wanted) {
    const auto found = unmatched.extract(name);
    if (found.empty()) refuse(first_file, name, file);
    positions.push_back(found.mapped());
  }
  if (!unmatched.empty()) refuse(file, std::string(unmatched.begin()->first), first_file);
  return positions;
}

std::string not_utf8_message() {
  return fmt::format("the text is not UTF-8. Give its encoding, such as {} or {}", spelled("encoding", "windows-1252"),
                     spelled("encoding", "utf-16"));
}

std::string unfinished_record_message(bool in_quotes, size_t bytes) {
  constexpr const char* kRemedy = "Close it, or write a quote inside quoted text as \"\"";
  if (bytes + kTextPadding < kMaxRowBytes) return fmt::format("a quote is opened and never closed. {}", kRemedy);
  if (in_quotes) return fmt::format("a quote is still open at the limit of 64 MiB for a row. {}", kRemedy);
  return "the row is longer than the limit of 64 MiB. Check that the file is a table with one row to a line";
}

std::string stray_quote_message(std::string_view field) {
  return fmt::format(
      "text follows the closing quote in {}. Close every quote, and write one inside quoted text as \"\"",
      shown(field));
}

}  // namespace sortal
