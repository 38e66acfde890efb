#include "engine/learn/update_output.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "engine/analysis/class_list_text.h"
#include "engine/output/csv_line.h"
#include "engine/output/summary_json.h"
#include "engine/output/wording.h"

namespace sortal {

std::string update_text(const Model& saved, const UpdateResult& update) {
  const size_t rows = update.fit.labels.size();
  std::string text =
      update.earlier_rows
          ? fmt::format("Rows added: {}. Of the earlier {}, {} changed class.\n", grouped(rows - *update.earlier_rows),
                        counted(*update.earlier_rows, "row"), grouped(update.changes.size()))
          : fmt::format(
                "The table does not start with the saved model's rows, so all {} were compared with what that "
                "model predicts: {} changed class.\n",
                grouped(rows), grouped(update.changes.size()));
  if (!update.born.empty())
    text += fmt::format("New classes: {}.\n", class_list_text(update.fit.model, update.born, 80));
  if (!update.retired.empty()) text += fmt::format("Classes gone: {}.\n", class_list_text(saved, update.retired, 80));
  return text;
}

nlohmann::ordered_json update_json(const Model& saved, const UpdateResult& update) {
  const auto names = [](const Model& model, const std::vector<Label>& classes) {
    nlohmann::ordered_json list = nlohmann::ordered_json::array();
    for (const Label k : classes) list.push_back(class_json(model, k));
    return list;
  };
  return {
      {"earlier_rows", update.earlier_rows ? nlohmann::ordered_json(*update.earlier_rows) : nlohmann::ordered_json()},
      {"rows_changed", update.changes.size()},
      {"new_classes", names(update.fit.model, update.born)},
      {"retired_classes", names(saved, update.retired)}};
}

void write_changes(const Model& saved, const Dataset& data, const UpdateResult& update,
                   const std::function<void(std::string_view)>& write) {
  write(row_header(data.id_column() == nullptr ? "" : data.id_column()->name,
                   {"previous_class", "class", "probability"}));
  const std::vector<std::string> previous = class_cells(saved);
  const std::vector<std::string> current = class_cells(update.fit.model);
  const auto format = [&](size_t begin, size_t end, CsvLines& lines) {
    for (const auto& [row, before] : std::span(update.changes).subspan(begin, end - begin)) {
      lines.integer(row + 1);
      if (!data.ids.empty()) lines.text(data.ids[row]);
      lines.raw(previous[before]);
      lines.raw(current[update.fit.labels[row]]);
      lines.decimal(update.fit.probability[row]);
      lines.end_line();
    }
  };
  write_lines(update.changes.size(), 4, update.fit.options.threads, format, write);
}

}  // namespace sortal
