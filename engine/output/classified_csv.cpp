#include "engine/output/classified_csv.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/table/unicode.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

std::string classified_header(const std::vector<std::string>& names) {
  CsvLines header;
  for (const std::string& name : names) header.text(name);
  std::string prefix;
  const auto clashes = [&](const std::string& name) {
    return folded(name) == prefix + "class" || folded(name) == prefix + "probability";
  };
  while (std::any_of(names.begin(), names.end(), clashes)) prefix += "sortal_";
  header.raw(prefix + "class");
  header.raw(prefix + "probability");
  header.end_line();
  return std::string(header.view());
}

// A number such as -2,5 or -1,200.50 is no formula, and an apostrophe would make it text.
void add_cell_as_written(CsvLines& lines, std::string_view cell) {
  const bool signed_number = cell.size() > 1 && (cell[0] == '-' || cell[0] == '+') && is_digit(cell[1]) &&
                             cell.find_first_not_of("0123456789.,%", 1) == std::string_view::npos;
  if (!signed_number) return lines.text(cell);
  cell.find(',') == std::string_view::npos ? lines.raw(cell) : lines.raw(fmt::format("\"{}\"", cell));
}

}  // namespace

void write_classified(InputFiles source, const FitResult& result, OutputFile& file) {
  const std::vector<std::string> classes = class_cells(result.model);
  const auto format = [&](const Batch& batch, CsvLines& lines) {
    const size_t rows = batch.cells[0].size();
    for (size_t row = 0; row < rows && batch.first_row + row < result.labels.size(); ++row) {
      for (const TextRun& column : batch.cells) add_cell_as_written(lines, column[row]);
      lines.raw(classes[result.labels[batch.first_row + row]]);
      lines.decimal(result.probability[batch.first_row + row]);
      lines.end_line();
    }
  };
  // A reader with no model takes every column as text.
  source.options.id.clear();
  source.options.weights.clear();
  const LineFormat table{.header = [](const InputHeader& header) { return classified_header(header.names); },
                         .lines = format,
                         .keep_cells = true,
                         .rows_are_cases = false};
  const uint64_t rows = stream_lines(BatchReader({}, std::make_shared<Schema>()), source, table, file).rows;
  if (rows == result.labels.size()) return;
  throw InputError(fmt::format("the table had {} rows when it was fitted, and now has {}; run the command again",
                               result.labels.size(), rows));
}

}  // namespace sortal
