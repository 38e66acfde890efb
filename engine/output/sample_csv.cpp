#include "engine/output/sample_csv.h"

#include <fmt/core.h>

#include "engine/output/csv_line.h"
#include "engine/table/csv_cell.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

std::string sample_header(const Predictor& predictor, const SampleOptions& options) {
  CsvLines header;
  for (const ModelledColumn& column : predictor.columns()) {
    if (column.info->name == options.class_column) {
      throw UsageError(fmt::format("the model already has a column '{}'; choose another name", column.info->name));
    }
    header.text(column.info->name);
  }
  if (options.class_column) header.text(*options.class_column);
  header.end_line();
  return std::string(header.view());
}

// Empty for a numeric column.
std::vector<std::string> value_cells(const ColumnInfo& column) {
  std::vector<std::string> cells(column.type == ColumnType::kCategorical ? column.values.size() : 0);
  for (size_t code = 0; code + (column.missing_is_value ? 1 : 0) < cells.size(); ++code) {
    append_csv_cell(cells[code], column.values[code]);
  }
  return cells;
}

}  // namespace

void write_sample(const Predictor& predictor, const SampleOptions& options, OutputFile& file) {
  if (predictor.columns().empty()) throw InputError("the model has no columns to draw");
  const Sampler sampler(predictor, options.seed, options.only_class);
  const std::vector<std::string> classes = class_cells(predictor.model());
  std::vector<std::vector<std::string>> cells;
  for (const ModelledColumn& column : predictor.columns()) cells.push_back(value_cells(*column.info));
  file.write(sample_header(predictor, options));
  const auto format = [&](size_t begin, size_t end, CsvLines& lines) {
    std::vector<double> values(cells.size());
    for (size_t row = begin; row < end; ++row) {
      const Label k = sampler.draw(row, values);
      for (size_t column = 0; column < cells.size(); ++column) {
        cells[column].empty() ? lines.exact(values[column])
                              : lines.raw(cells[column][static_cast<size_t>(values[column])]);
      }
      if (options.class_column) lines.raw(classes[k]);
      lines.end_line();
    }
  };
  write_lines(options.rows, cells.size(), options.threads, format, [&](std::string_view lines) { file.write(lines); });
}

}  // namespace sortal
