#include "engine/output/imputed_csv.h"

#include <atomic>

#include "engine/table/cells/number_text.h"
#include "engine/table/columns/column_request.h"

namespace sortal {
namespace {

// A file with decimal commas must not come out with both marks. The cell's value shows which mark it was read with.
void add_number(CsvLines& lines, std::string_view text, double value) {
  const auto gap = [&](std::optional<double> reading) { return reading ? std::abs(*reading - value) : INFINITY; };
  const std::optional<double> by_point = parse_number(text, {'.', true});
  const bool has_comma = text.find(',') != std::string_view::npos;
  if (!has_comma && by_point && gap(by_point) <= std::abs(*by_point) / 2) return lines.text(text);
  const std::optional<double> by_comma = parse_number(text, {',', true});
  if (gap(by_comma) < gap(by_point)) return lines.exact(by_comma.value_or(value));
  has_comma ? lines.exact(by_point.value_or(value)) : lines.text(text);
}

// A cell that was not missing.
void add_kept_cell(CsvLines& lines, const ModelledColumn& column, const Batch& batch, size_t row,
                   std::string_view text) {
  const auto value = [&] { return column.distribution->value(column.block_in(batch), row); };
  if (column.info->type != ColumnType::kCategorical) return add_number(lines, text, value());
  // A category such as 1,5 takes the model's spelling, as the filled cells of its column do.
  const bool respelled = text.size() > 2 && text.find(',') != std::string_view::npos && !std::isnan(value());
  respelled ? lines.value(*column.info, value()) : lines.text(text);
}

// For each input column: its place among the predictor's, if it has one.
using ColumnPlaces = std::vector<std::optional<size_t>>;

ColumnPlaces places_of(const Predictor& predictor, const std::vector<std::string>& names) {
  const ColumnFinder finder(names);
  ColumnPlaces places(names.size());
  for (size_t column = 0; column < predictor.columns().size(); ++column) {
    if (const auto input = finder.find_name(predictor.columns()[column].info->name)) places[*input] = column;
  }
  return places;
}

// Returns how many cells it filled.
uint64_t add_rows(CsvLines& lines, const Predictor& predictor, const ColumnPlaces& places, const Batch& batch,
                  std::span<const Fill> fills) {
  uint64_t filled = 0;
  std::vector<double> guesses(predictor.columns().size());
  for (size_t row = 0; row < batch.table.rows(); ++row) {
    std::fill(guesses.begin(), guesses.end(), NAN);
    for (; !fills.empty() && fills[0].row == row; fills = fills.subspan(1)) guesses[fills[0].column] = fills[0].value;
    for (size_t input = 0; input < places.size(); ++input) {
      const std::optional<size_t> place = places[input];
      if (!place) {
        lines.text(batch.cells[input][row]);
      } else if (std::isnan(guesses[*place])) {
        add_kept_cell(lines, predictor.columns()[*place], batch, row, batch.cells[input][row]);
      } else {
        lines.value(*predictor.columns()[*place].info, guesses[*place]);
        ++filled;
      }
    }
    lines.end_line();
  }
  return filled;
}

}  // namespace

ImputeSummary write_imputed(const Predictor& predictor, const InputFiles& source, const ImputeOptions& options,
                            OutputFile& file) {
  predictor.model().require_plain_columns("fill in missing cells");
  ColumnPlaces places;
  std::atomic<uint64_t> filled = 0;
  const auto start = [&](const InputHeader& header) {
    places = places_of(predictor, header.names);
    CsvLines names;
    for (const std::string& name : header.names) names.text(name);
    names.end_line();
    return std::string(names.view());
  };
  const auto format = [&](const Batch& batch, CsvLines& lines) {
    filled += add_rows(lines, predictor, places, batch, impute(predictor, batch, options));
  };
  BatchSummary rows = stream_lines(predictor.full_reader(), source, {start, format, true}, file);
  return {std::move(rows), filled};
}

}  // namespace sortal
