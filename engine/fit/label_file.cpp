#include "engine/fit/label_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "engine/table/columns/column_request.h"
#include "engine/table/staging/row_source.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

Dataset read_label_table(const std::string& path, int threads) {
  Collective alone;
  ReadOptions options;
  options.threads = threads;
  options.missing = {};
  options.format.header = true;
  const std::unique_ptr<RowSource> source = open_files({path}, options.format, alone);
  const std::vector<std::string>& names = source->names();
  const ColumnFinder finder(names);
  if (const std::optional<size_t> classes = finder.find_name("class")) {
    options.labels = {names[*classes]};
    if (const std::optional<size_t> rows = finder.find_name("row")) options.id = names[*rows];
    for (const std::string& name : names) {
      if (name != options.labels[0] && name != options.id) options.ignore.push_back(name);
    }
    return read_dataset(*source, options, alone);
  }
  if (names.size() > 1) {
    throw InputError(fmt::format("{} has {} columns, and none is named 'class'; give the column of labels that name",
                                 path, names.size()));
  }
  // The first line may be a label, so the file is read again from its start.
  if (path == "-" || !std::filesystem::is_regular_file(path)) {
    throw InputError("labels that come through a pipe need the header 'class' on their first line");
  }
  options.format.header = false;
  options.labels = {"1"};
  return read_dataset({path}, options, alone);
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
  std::vector<uint16_t> codes = file.ids.empty() ? std::move(file.labels[0]) : in_row_order(path, file);

  // One line too many, unlike any other, is the header of a lone column.
  if (file.columns[0].name == "1" && file.columns.size() == 1 && codes.size() == data.total_rows + 1 &&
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
