#include "engine/fit/label_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <optional>
#include <unordered_map>

#include "engine/fit/label_table.h"
#include "engine/table/cells/number_text.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

// For each of this process's rows, its line in the file of labels.
using LabelLines = std::vector<size_t>;

LabelLines lines_in_file_order(const Dataset& data) {
  LabelLines lines(data.table.rows());
  std::iota(lines.begin(), lines.end(), data.first_row);
  return lines;
}

// One number may be written 12 or 12.0.
std::string plain_id(std::string_view text) {
  const std::optional<double> number = text.find('.') == std::string_view::npos ? std::nullopt : parse_number(text, {});
  return number && is_whole(*number) && std::fabs(*number) < kLongNumber ? number_name(*number) : composed(text);
}

// None if the key's cells are not the data's IDs, once each. Then `fault` says why.
std::optional<LabelLines> lines_by_id(const LabelTable::Key& key, const Dataset& data, std::string& fault) {
  LabelLines lines = lines_in_file_order(data);
  size_t row = 0;
  while (row < lines.size() && key.cells[lines[row]] == data.ids[row]) ++row;
  if (row == lines.size()) return lines;
  std::unordered_map<std::string, size_t> line_of;
  for (size_t line = 0; line < key.cells.size(); ++line) {
    if (line_of.emplace(plain_id(key.cells[line]), line).second) continue;
    fault = fmt::format("the ID {} is there twice", shown(key.cells[line]));
    return std::nullopt;
  }
  for (row = 0; row < lines.size(); ++row) {
    auto found = line_of.extract(plain_id(data.ids[row]));
    if (found.empty()) {
      fault = fmt::format("there is no line for the ID {}", shown(data.ids[row]));
      return std::nullopt;
    }
    lines[row] = found.mapped();
  }
  return lines;
}

// None if the key's cells are names, or do not number the rows once each. In the second case `fault` says why.
std::optional<LabelLines> lines_by_number(const LabelTable::Key& key, const Dataset& data, std::string& fault) {
  std::vector<size_t> rows(key.cells.size());
  for (size_t line = 0; line < rows.size(); ++line) {
    const std::string_view text = key.cells[line];
    if (std::from_chars(text.begin(), text.end(), rows[line]).ptr != text.end()) return std::nullopt;
  }
  const size_t first = std::min<size_t>(*std::min_element(rows.begin(), rows.end()), 1);
  LabelLines lines(rows.size(), SIZE_MAX);
  for (size_t line = 0; line < rows.size(); ++line) {
    const size_t row = rows[line] - first;
    if (row >= lines.size() || lines[row] != SIZE_MAX) {
      fault = fmt::format("the column 'row' must number the {} rows once each, but {} is {}", lines.size(), rows[line],
                          row >= lines.size() ? "too large" : "there twice");
      return std::nullopt;
    }
    lines[row] = line;
  }
  const auto own = lines.begin() + static_cast<ptrdiff_t>(data.first_row);
  return LabelLines(own, own + static_cast<ptrdiff_t>(data.table.rows()));
}

bool is_grouped_by_class(const LabelTable& file) {
  size_t runs = 1;
  for (size_t line = 1; line < file.codes.size(); ++line) runs += file.codes[line] != file.codes[line - 1];
  return runs > 1 && runs == file.names.size() && runs < file.codes.size();
}

// A spreadsheet may have sorted the lines.
LabelLines match_label_lines(const std::string& path, const LabelTable& file, const Dataset& data) {
  const ColumnInfo* const id = data.id_column();
  std::string fault;
  for (const LabelTable::Key& key : file.keys) {
    // An index numbers the labels themselves, unless the data's IDs are an index too.
    const bool is_position = key.name.empty() || folded(key.name) == "row";
    const bool same_name = id != nullptr && folded(key.name.empty() ? "1" : key.name) == folded(id->name);
    if (id == nullptr || (is_position && !same_name && parse_number(key.cells[0], {}))) continue;
    std::string own_fault;
    if (std::optional<LabelLines> lines = lines_by_id(key, data, own_fault)) return std::move(*lines);
    if (same_name && !is_position) fault = own_fault + "; give each row of the table one line";
  }
  for (const LabelTable::Key& key : file.keys) {
    if (!key.name.empty() && folded(key.name) != "row") continue;
    std::string own_fault;
    std::optional<LabelLines> lines = lines_by_number(key, data, own_fault);
    if (!key.name.empty()) {
      if (lines) return std::move(*lines);
      if (!own_fault.empty()) fault = own_fault;
    } else if (lines && lines != lines_in_file_order(data) && is_grouped_by_class(file)) {
      fault =
          "the lines are sorted by class, and their index is in another order; name the index 'row' if it numbers "
          "the table's rows, or remove it if the table is sorted in the same way";
    }
  }
  if (!fault.empty()) throw InputError(fmt::format("{}: {}", path, fault));
  return lines_in_file_order(data);
}

}  // namespace

GivenLabels read_labels(const std::string& path, const Dataset& data, int threads) {
  const ColumnInfo* const id = data.id_column();
  LabelTable file = read_label_table(path, data.total_rows, id == nullptr ? "" : id->name, threads);
  if (file.codes.size() != data.total_rows) {
    throw InputError(fmt::format("{} has {} labels, but the table has {} rows; give one label for each row", path,
                                 file.codes.size(), data.total_rows));
  }
  if (file.names.size() > kMaxClasses) {
    throw InputError(fmt::format("{} names {} classes; the limit is {}", path, file.names.size(), kMaxClasses));
  }
  if (const auto blank = std::find(file.codes.begin(), file.codes.end(), file.names.size());
      blank != file.codes.end()) {
    throw InputError(fmt::format("{}: row {} has no label; give every row one", path, blank - file.codes.begin() + 1));
  }
  GivenLabels given;
  given.labels.reserve(data.table.rows());
  const std::vector<uint16_t>& parts = file.parts.empty() ? file.codes : file.parts;
  // A part that is no row's likeliest leaves a gap in the numbers.
  std::vector<Label> places(kMaxClasses);
  for (const uint16_t part : parts) places[part] = 1;
  for (Label& place : places) place = place == 0 ? 0 : given.part_count++;
  for (const size_t line : match_label_lines(path, file, data)) {
    given.labels.push_back(file.codes[line]);
    given.parts.push_back(places[parts[line]]);
  }
  given.names = std::move(file.names);
  return given;
}

}  // namespace sortal
