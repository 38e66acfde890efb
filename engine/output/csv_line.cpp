#include "engine/output/csv_line.h"

#include <algorithm>

#include "engine/table/csv_cell.h"

namespace sortal {

void CsvLines::text(std::string_view text) {
  scratch_.clear();
  append_csv_cell(scratch_, text);
  raw(scratch_);
}

void CsvLines::significant(double number, int digits) {
  char* at = room(kNumberBytes);
  end_cell(std::to_chars(at, at + kNumberBytes, number, std::chars_format::general, digits).ptr);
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
