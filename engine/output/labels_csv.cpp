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
  // For each part: the cells after the probability, and all the cells of a row that is sure of its class, as most are.
  std::vector<std::string> last(result.model.part_count());
  std::vector<std::string> sure(last.size());
  for (size_t part = 0; part < last.size(); ++part) {
    for (const std::vector<Label>& level : result.search.levels) last[part] += std::to_string(level[part] + 1) + ",";
    last[part] += std::to_string(part + 1);
    sure[part] = classes[result.model.class_of(part)] + ",1.0," + last[part];
  }
  const std::span<const Label> parts = result.parts.empty() ? result.labels : result.parts;
  const bool has_ids = !data.ids.empty();
  const auto format = [&](size_t begin, size_t end, CsvLines& lines) {
    for (size_t row = begin; row < end; ++row) {
      lines.row_number(data.first_row + row + 1);
      if (has_ids) lines.text(data.ids[row]);
      if (CsvLines::rounds_to_one(result.probability[row])) {
        lines.raw(sure[parts[row]]);
      } else {
        lines.raw(classes[result.labels[row]]);
        lines.decimal(result.probability[row]);
        lines.raw(last[parts[row]]);
      }
      lines.end_line();
    }
  };
  write_lines(result.labels.size(), 4 + result.search.levels.size(), result.options.threads, format, write);
}

}  // namespace sortal
