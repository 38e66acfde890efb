#include "engine/output/labels_csv.h"

#include "engine/output/csv_line.h"

namespace sortal {

std::string labels_header(const Dataset& data, const FitResult& result) {
  std::vector<std::string> names{"class", "probability", "part"};
  for (size_t level = 1; level <= result.search.levels.size(); ++level)
    names.insert(names.end() - 1, "level_" + std::to_string(level));
  return row_header(data.id_column() == nullptr ? "" : data.id_column()->name, names);
}

void write_label_lines(const Dataset& data, const FitResult& result,
                       const std::function<void(std::string_view)>& write) {
  const std::vector<std::string> classes = class_cells(result.model);
  std::vector<std::string> parts(result.model.part_count());
  for (size_t part = 0; part < parts.size(); ++part) parts[part] = std::to_string(part + 1);
  const bool has_ids = !data.ids.empty();
  const auto format = [&](size_t begin, size_t end, CsvLines& lines) {
    for (size_t row = begin; row < end; ++row) {
      lines.row_number(data.first_row + row + 1);
      if (has_ids) lines.text(data.ids[row]);
      lines.raw(classes[result.labels[row]]);
      lines.decimal(result.probability[row]);
      const Label part = (result.parts.empty() ? result.labels : result.parts)[row];
      for (const std::vector<Label>& level : result.search.levels) lines.raw(parts[level[part]]);
      lines.raw(parts[part]);
      lines.end_line();
    }
  };
  write_lines(result.labels.size(), 4 + result.search.levels.size(), result.options.threads, format, write);
}

}  // namespace sortal
