// A dataset as text, so that two can be compared whole.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "engine/table/dataset.h"

namespace sortal::testing {

inline std::string columns_text(const Dataset& data) {
  std::string text = fmt::format("{} rows\n", data.total_rows);
  for (const ColumnInfo& column : data.columns) {
    text +=
        fmt::format("{}: {} {} {} {} filled {} missing [{}]\n", column.name, name_of(column.type), name_of(column.use),
                    column.number, column.filled, column.missing, fmt::join(column.values, "|"));
  }
  for (const Table* table : {&data.table, &data.described}) {
    for (const Column& column : table->schema().columns()) {
      if (!column.scale) continue;
      const NumericScale& scale = *column.scale;
      text += fmt::format("{} to {} by {}, {} {} [{}]\n", scale.range.low, scale.range.high, scale.range.precision,
                          scale.centre, scale.spread, fmt::join(scale.cuts, " "));
    }
  }
  return text + fmt::format("{}", fmt::join(data.notes, "\n"));
}

inline std::vector<std::string> row_texts(const Table& table) {
  std::vector<std::string> rows;
  for (const Block& block : table.blocks()) {
    for (size_t row = 0; row < block.rows(); ++row) {
      std::string& text = rows.emplace_back(fmt::format("w{}", block.weight(row)));
      for (const auto& feature : table.schema().categorical()) text += fmt::format(" {}", block.code(feature, row));
      for (const auto& feature : table.schema().real()) text += fmt::format(" {}", block.number(feature, row));
    }
  }
  return rows;
}

inline std::string rows_text(const Dataset& data) {
  const std::vector<std::string> rows = row_texts(data.table);
  const std::vector<std::string> described = row_texts(data.described);
  std::string text;
  for (size_t row = 0; row < rows.size(); ++row) {
    text += fmt::format("{}: {}", data.first_row + row, rows[row]);
    if (!described.empty()) text += " described " + described[row];
    if (!data.ids.empty()) text += fmt::format(" id {}", data.ids[row]);
    for (const std::vector<uint16_t>& labels : data.labels) text += fmt::format(" label {}", labels[row]);
    text += '\n';
  }
  return text;
}

}  // namespace sortal::testing
