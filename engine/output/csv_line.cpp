#include "engine/output/csv_line.h"

#include <algorithm>
#include <utility>

#include "engine/table/csv_cell.h"
#include "kernels/base/parallel.h"

namespace sortal {

void CsvLines::text(std::string_view text) {
  scratch_.clear();
  append_csv_cell(scratch_, text);
  raw(scratch_);
}

// Four times as quick as std::to_chars with a precision, which would take a fifth of a prediction's time.
void CsvLines::small_probability(double probability) {
  constexpr int kLeastExponent = -99;
  static const std::vector<double> kScales = [] {
    std::vector<double> scales;
    for (int exponent = 0; exponent >= kLeastExponent - 1; --exponent) scales.push_back(std::pow(10.0, 3 - exponent));
    return scales;
  }();
  if (!(probability < 1e-3 && probability > 1e-99)) return decimal(probability);
  // The binary exponent gives the decimal one, or one more.
  int exponent = static_cast<int>((std::ilogb(probability) + 1) * 0.30103) - 1;
  if (probability * kScales[-exponent] < 999.95) --exponent;
  const auto digits = static_cast<uint32_t>(std::min(probability * kScales[-exponent] + 0.5, 9999.0));
  char* at = room(kNumberBytes);
  std::to_chars(at + 1, at + 5, digits);
  at[0] = std::exchange(at[1], '.');
  std::to_chars(at + 6, at + 9, 100 - exponent);
  at[5] = 'e';
  at[6] = '-';
  end_cell(at + 9);
}

void CsvLines::exact(double number) {
  const bool plain = number == 0 || (std::abs(number) >= 1e-5 && std::abs(number) < 1e15);
  char* at = room(kNumberBytes);
  end_cell(
      std::to_chars(at, at + kNumberBytes, number, plain ? std::chars_format::fixed : std::chars_format::scientific)
          .ptr);
}

void CsvLines::value(const ColumnInfo& column, double value) {
  column.type == ColumnType::kCategorical ? text(column.values[static_cast<size_t>(value)]) : exact(value);
}

void write_lines(size_t rows, size_t cells_in_row, int threads,
                 const std::function<void(size_t, size_t, CsvLines&)>& format,
                 const std::function<void(std::string_view)>& write) {
  constexpr size_t kPieceCells = size_t{1} << 14;
  const size_t piece_rows = kPieceCells / cells_in_row + 1;
  const size_t at_once = threads == 1 ? 1 : 8 * static_cast<size_t>(threads);
  // One task writes the last round's pieces while the others format the next.
  std::vector<CsvLines> formatted(at_once);
  std::vector<CsvLines> written(at_once);
  for (size_t first = 0, ready = 0; first < rows || ready > 0; first += at_once * piece_rows) {
    const size_t count = std::min(at_once, (rows - std::min(first, rows) + piece_rows - 1) / piece_rows);
    parallel_for(count + 1, count + ready > 1 ? threads : 1, [&](size_t task, int /*worker*/) {
      for (size_t piece = 0; task == 0 && piece < ready; ++piece) write(written[piece].view());
      if (task == 0) return;
      const size_t begin = first + (task - 1) * piece_rows;
      formatted[task - 1].clear();
      format(begin, std::min(rows, begin + piece_rows), formatted[task - 1]);
    });
    std::swap(formatted, written);
    ready = count;
  }
}

std::vector<std::string> class_cells(const Model& model) {
  std::vector<std::string> cells(model.classes());
  for (size_t k = 0; k < cells.size(); ++k) append_csv_cell(cells[k], model.class_name(k));
  return cells;
}

std::string row_header(const std::string& id, const std::vector<std::string>& others) {
  CsvLines header;
  header.raw("row");
  const bool taken = id == "row" || std::find(others.begin(), others.end(), id) != others.end();
  if (!id.empty()) header.text(taken ? id + "_id" : id);
  for (const std::string& name : others) header.text(name);
  header.end_line();
  return std::string(header.view());
}

}  // namespace sortal
