// sortal inspect: how a table would be read, without fitting it.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/cli/command.h"
#include "engine/cli/console.h"
#include "engine/cli/table_options.h"
#include "engine/output/summary_json.h"
#include "engine/output/wording.h"
#include "engine/table/dataset.h"

namespace sortal {
namespace {

const NumericRange* inspected_range(const Dataset& data, const ColumnInfo& column) {
  if (column.use != ColumnUse::kShapes && column.use != ColumnUse::kDescribed) return nullptr;
  const Table& table = column.use == ColumnUse::kShapes ? data.table : data.described;
  const std::optional<NumericScale>& scale = table.schema().columns()[column.number].scale;
  return scale ? &scale->range : nullptr;
}

std::string inspected_contents(const Dataset& data, const ColumnInfo& column) {
  constexpr size_t kValuesShown = 5;
  if (const NumericRange* range = inspected_range(data, column)) {
    return fmt::format("{:.12g} to {:.12g}, in steps of {:.6g}", range->low, range->high, range->precision);
  }
  if (column.values.empty()) return column.reason;
  std::string text = counted(column.values.size(), column.use == ColumnUse::kMatrix ? "column" : "value") + ":";
  for (size_t code = 0; code < std::min(column.values.size(), kValuesShown); ++code) {
    text += (code == 0 ? " " : ", ") + printable(column.values[code], 16);
  }
  return column.values.size() > kValuesShown ? text + ", ..." : text;
}

std::string inspection_text(const Dataset& data) {
  const ColumnInfo* matrix = find_matrix_column(data.columns);
  size_t width = 6;
  for (const ColumnInfo& column : data.columns) width = std::max(width, printable(column.name).size());
  const auto line = [&](const auto&... cells) {
    std::string text = fmt::format("{1:>4}  {2:<{0}}  {3:<11}  {4:<9}  {5:>9}  {6}", width, cells...);
    return text.erase(text.find_last_not_of(' ') + 1) + '\n';
  };
  std::string text =
      fmt::format("{} and {}, of which {} would shape the classes.\n\n", counted(data.total_rows, "row"),
                  counted(column_count(data.columns), "column"),
                  grouped(matrix == nullptr ? data.table.schema().columns().size() : matrix->values.size()));
  text += line("", "column", "type", "role", "missing", "contents");
  for (size_t position = 0; position < data.columns.size(); ++position) {
    const ColumnInfo& column = data.columns[position];
    text += line(position + 1, printable(column.name), name_of(column.type), name_of(column.use),
                 column.type == ColumnType::kUnread ? "" : grouped(column.missing), inspected_contents(data, column));
  }
  if (!data.notes.empty()) text += '\n';
  for (const std::string& note : data.notes) text += note + '\n';
  return text;
}

std::string inspection_json(const Dataset& data) {
  nlohmann::ordered_json columns = nlohmann::ordered_json::array();
  for (const ColumnInfo& column : data.columns) {
    nlohmann::ordered_json& item = columns.emplace_back();
    item["name"] = column.name;
    item["type"] = name_of(column.type);
    item["role"] = name_of(column.use);
    item["filled"] = column.filled;
    item["missing"] = column.missing;
    if (!column.reason.empty()) item["reason"] = column.reason;
    if (!column.unit.empty()) item["unit"] = column.unit;
    if (!column.values.empty()) item["values"] = column.values;
    if (const NumericRange* range = inspected_range(data, column)) {
      item["low"] = range->low;
      item["high"] = range->high;
      item["precision"] = range->precision;
    }
  }
  nlohmann::ordered_json json;
  json["rows"] = data.total_rows;
  json["columns"] = std::move(columns);
  json["notes"] = data.notes;
  return json_text(json);
}

void add_inspect_options(po::options_description& options) {
  options.add_options()("json", po::bool_switch(), "print JSON, with every value of each categorical column");
  add_table_options(options);
}

ExitStatus run_inspect(const Invocation& invocation) {
  ReadOptions options = table_options(invocation.given);
  options.threads = invocation.threads;
  options.needs_columns = false;
  Collective alone;
  Dataset& data = keep_until_exit(read_dataset(invocation.operands, options, alone));
  print_result(invocation.flag("json") ? inspection_json(data) : inspection_text(data));
  return ExitStatus::kDone;
}

}  // namespace

Command inspect_command() {
  return {"inspect", "DATA...", "show how a table would be read, without fitting it", add_inspect_options, run_inspect};
}

}  // namespace sortal
