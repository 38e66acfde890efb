#include "engine/output/labels_csv.h"

#include <algorithm>

#include "engine/output/csv_line.h"

namespace sortal {

std::string labels_header(const Dataset& data) {
  return row_header(data.id_column() == nullptr ? "" : data.id_column()->name, {"class", "probability"});
}

void write_label_lines(const Dataset& data, const FitResult& result,
                       const std::function<void(std::string_view)>& write) {
  constexpr size_t kPieceRows = 16384;
  struct alignas(64) Piece {
    CsvLines lines;
  };
  const std::vector<std::string> classes = class_cells(result.model);
  const size_t rows = result.labels.size();
  const bool has_ids = !data.ids.empty();
  std::vector<Piece> pieces(result.options.threads);
  for (size_t first = 0; first < rows; first += pieces.size() * kPieceRows) {
    const size_t count = std::min(pieces.size(), (rows - first + kPieceRows - 1) / kPieceRows);
    parallel_for(count, result.options.threads, [&](size_t piece, int /*worker*/) {
      CsvLines& lines = pieces[piece].lines;
      lines.clear();
      const size_t begin = first + piece * kPieceRows;
      for (size_t row = begin; row < std::min(rows, begin + kPieceRows); ++row) {
        lines.integer(data.first_row + row + 1);
        if (has_ids) lines.text(data.ids[row]);
        lines.raw(classes[result.labels[row]]);
        lines.decimal(result.probability[row]);
        lines.end_line();
      }
    });
    for (size_t piece = 0; piece < count; ++piece) write(pieces[piece].lines.view());
  }
}

}  // namespace sortal
