#include "engine/output/sample_csv.h"

#include <fmt/core.h>

#include "engine/output/csv_line.h"
#include "engine/predict/count_sampler.h"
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

// As a long table, with a line for each cell that is not 0.
void write_count_sample(const Predictor& predictor, const SampleOptions& options, OutputFile& file) {
  const Sampler parts(predictor, options.seed, options.only_class);
  const CountSampler counts(predictor.model());
  const ColumnInfo& matrix = *find_matrix_column(predictor.model().columns);
  const std::vector<std::string> classes = class_cells(predictor.model());
  CsvLines header;
  header.raw("row,item,count");
  if (options.class_column) header.text(*options.class_column);
  header.end_line();
  file.write(header.view());
  const auto format = [&](size_t begin, size_t end, CsvLines& lines) {
    for (size_t row = begin; row < end; ++row) {
      Random random = parts.stream(row);
      const Label part = parts.draw_part(random);
      for (const auto& [item, count] : counts.draw(part, random)) {
        lines.row_number(row + 1);
        lines.text(matrix.values[item]);
        lines.row_number(count);
        if (options.class_column) lines.raw(classes[predictor.model().class_of(part)]);
        lines.end_line();
      }
    }
  };
  const auto cells = static_cast<size_t>(3 * predictor.model().shaping.schema().sparse()->cells_in_a_row) + 1;
  write_lines(options.rows, cells, options.threads, format, [&](std::string_view lines) { file.write(lines); });
}

}  // namespace

void write_sample(const Predictor& predictor, const SampleOptions& options, OutputFile& file) {
  if (find_matrix_column(predictor.model().columns) != nullptr) return write_count_sample(predictor, options, file);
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
