#include "engine/output/imputed_csv.h"

#include <atomic>

#include "engine/table/column_request.h"
#include "engine/table/lexicon.h"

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

class ImputedLines {
 public:
  ImputedLines(const Predictor& predictor, const ReadOptions& options, const InputHeader& header)
      : predictor_(&predictor), lexicon_(options.missing, {}), modelled_(header.names.size()) {
    const ColumnFinder finder(header.names);
    for (size_t column = 0; column < predictor.columns().size(); ++column) {
      if (const auto input = finder.find_name(predictor.columns()[column].info->name)) modelled_[*input] = column;
    }
  }

  // Returns how many cells it filled.
  uint64_t format(const Batch& batch, std::span<const Fill> fills, CsvLines& lines) const {
    uint64_t filled = 0;
    std::vector<double> guesses(predictor_->columns().size());
    for (size_t row = 0; row < batch.table.rows(); ++row) {
      std::fill(guesses.begin(), guesses.end(), NAN);
      for (; !fills.empty() && fills[0].row == row; fills = fills.subspan(1)) guesses[fills[0].column] = fills[0].value;
      for (size_t input = 0; input < modelled_.size(); ++input) {
        const std::string_view text = batch.cells[input][row];
        if (const std::optional<size_t> column = modelled_[input]) {
          filled += add_cell(lines, predictor_->columns()[*column], batch, row, text, guesses[*column]) ? 1 : 0;
        } else {
          lines.text(text);
        }
      }
      lines.end_line();
    }
    return filled;
  }

 private:
  bool add_cell(CsvLines& lines, const ModelledColumn& column, const Batch& batch, size_t row, std::string_view text,
                double guess) const {
    const bool numeric = column.info->type != ColumnType::kCategorical;
    // A value that the model has not seen has a guess too, but it is no blank.
    const bool fill = !std::isnan(guess) && (numeric || lexicon_.read(text).kind == CellKind::kMissing);
    if (fill) {
      lines.value(*column.info, guess);
    } else if (numeric) {
      add_number(lines, text, column.distribution->value(column.block_in(batch), row));
    } else if (std::isnan(guess) && text.size() > 2 && text.find(',') != std::string_view::npos) {
      lines.value(*column.info, column.distribution->value(column.block_in(batch), row));
    } else {
      lines.text(text);
    }
    return fill;
  }

  const Predictor* predictor_;
  Lexicon lexicon_;
  std::vector<std::optional<size_t>> modelled_;  // For each input column: its place among the predictor's.
};

}  // namespace

ImputeSummary write_imputed(const Predictor& predictor, const InputFiles& source, const ImputeOptions& options,
                            OutputFile& file) {
  std::optional<ImputedLines> imputed;
  std::atomic<uint64_t> filled = 0;
  const auto start = [&](const InputHeader& header) {
    imputed.emplace(predictor, source.options, header);
    CsvLines names;
    for (const std::string& name : header.names) names.text(name);
    names.end_line();
    return std::string(names.view());
  };
  const auto format = [&](const Batch& batch, CsvLines& lines) {
    filled += imputed->format(batch, impute(predictor, batch, options), lines);
  };
  BatchSummary rows = stream_lines(predictor.full_reader(), source, {start, format, true}, file);
  return {std::move(rows), filled};
}

}  // namespace sortal
