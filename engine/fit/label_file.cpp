#include "engine/fit/label_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "kernels/errors.h"

namespace sortal {
namespace {

bool has_column(const Dataset& file, std::string_view name) {
  return std::any_of(file.columns.begin(), file.columns.end(), [&](const auto& column) { return column.name == name; });
}

Dataset read_label_table(const std::string& path, int threads) {
  if (path == "-" || std::filesystem::is_fifo(path)) {
    throw UsageError("labels cannot come from a pipe, because their layout is found first; save them in a file");
  }
  Collective alone;
  ReadOptions options;
  options.threads = threads;
  options.missing = {};
  options.format.header = true;
  options.labels = {"class"};
  try {
    Dataset file = read_dataset({path}, options, alone);
    if (!has_column(file, "row") || (file.id_column() != nullptr && file.id_column()->name == "row")) return file;
    options.id = "row";
  } catch (const UsageError&) {  // There is no such column.
    options.format.header = false;
    options.labels = {"1"};
  }
  Dataset file = read_dataset({path}, options, alone);
  if (options.id.empty() && file.columns.size() > 1) {
    throw InputError(fmt::format("{} has {} columns, and none is named 'class'; give the column of labels that name",
                                 path, file.columns.size()));
  }
  return file;
}

// A spreadsheet may have sorted the lines.
std::vector<uint16_t> in_row_order(const std::string& path, const Dataset& file) {
  const std::vector<uint16_t>& codes = file.labels[0];
  std::vector<size_t> rows(codes.size());
  for (size_t line = 0; line < rows.size(); ++line) {
    const std::string_view text = file.ids[line];
    if (std::from_chars(text.begin(), text.end(), rows[line]).ptr != text.end()) return codes;  // They are names.
  }
  const size_t first = std::min<size_t>(*std::min_element(rows.begin(), rows.end()), 1);
  std::vector<uint16_t> ordered(codes.size());
  std::vector<bool> seen(codes.size());
  for (size_t line = 0; line < rows.size(); ++line) {
    const size_t row = rows[line] - first;
    if (row >= seen.size() || seen[row]) {
      throw InputError(fmt::format("{}: the column 'row' must number the {} rows once each, but {} is {}", path,
                                   seen.size(), rows[line], row >= seen.size() ? "too large" : "there twice"));
    }
    seen[row] = true;
    ordered[row] = codes[line];
  }
  return ordered;
}

}  // namespace

GivenLabels read_labels(const std::string& path, const Dataset& data, int threads) {
  Dataset file = read_label_table(path, threads);
  std::vector<std::string> names = columns_used_as(file.columns, ColumnUse::kLabel)[0]->values;
  const bool numbered = file.id_column() != nullptr && file.id_column()->name == "row";
  std::vector<uint16_t> codes = numbered ? in_row_order(path, file) : std::move(file.labels[0]);

  // One line too many, unlike any other, is the header of a lone column.
  if (file.columns.size() == 1 && !has_column(file, "class") && codes.size() == data.total_rows + 1 &&
      codes[0] < names.size() && std::count(codes.begin(), codes.end(), codes[0]) == 1) {
    const uint16_t header = codes[0];
    names.erase(names.begin() + header);
    codes.erase(codes.begin());
    for (uint16_t& code : codes) code -= code > header ? 1 : 0;
  }
  if (codes.size() != data.total_rows) {
    throw InputError(fmt::format("{} has {} labels, but the table has {} rows; give one label for each row", path,
                                 codes.size(), data.total_rows));
  }
  if (const auto blank = std::find(codes.begin(), codes.end(), names.size()); blank != codes.end()) {
    throw InputError(fmt::format("{}: row {} has no label; give every row one", path, blank - codes.begin() + 1));
  }
  if (names.size() > kMaxClasses) {
    throw InputError(fmt::format("{} names {} classes; the limit is {}", path, names.size(), kMaxClasses));
  }
  const auto own = codes.begin() + static_cast<ptrdiff_t>(data.first_row);
  return {{own, own + static_cast<ptrdiff_t>(data.table.rows())}, std::move(names)};
}

}  // namespace sortal
