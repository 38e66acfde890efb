#include "engine/table/columns/table_notes.h"

#include <fmt/core.h>

#include <map>

#include "engine/table/unicode.h"
#include "kernels/base/option_spelling.h"

namespace sortal {

std::string so_many_cells(uint64_t count) { return fmt::format("{} cell{}", count, count == 1 ? "" : "s"); }

std::vector<std::string> notes_on_columns(const std::vector<ColumnInfo>& columns) {
  std::vector<std::string> notes;
  std::map<std::string, std::vector<std::string>> set_aside;
  std::map<std::string, uint64_t> missing;
  std::vector<std::string> ticked;
  std::map<std::string, std::vector<std::string>> units;
  for (const ColumnInfo& column : columns) {
    if (!column.choice.empty() && column.list.empty()) ticked.push_back(column.name);
    if (!column.unit.empty()) units[column.unit].push_back(column.name);
    if (column.use == ColumnUse::kId && !column.reason.empty()) {
      notes.push_back(fmt::format("The column {} looks like an ID, so it is copied to the results and not modelled.",
                                  shown(column.name)));
    }
    if (column.use == ColumnUse::kSetAside && column.type != ColumnType::kUnread) {
      set_aside[column.reason].push_back(column.name);
    }
    for (const auto& [text, cells] : column.missing_texts) missing[text] += cells;
  }
  for (const auto& [reason, names] : set_aside) {
    notes.push_back(fmt::format("Set aside {}{}: {}.", names.size() == 1 ? "" : "each of ", shown_list(names), reason));
  }
  if (!ticked.empty()) {
    notes.push_back(fmt::format("Ticked or blank, and so read as yes or no: {}.", shown_list(ticked)));
  }
  for (const auto& [unit, names] : units) {
    notes.push_back(fmt::format("Read as numbers with the unit {}: {}.", shown(unit), shown_list(names)));
  }
  std::string texts;
  for (const auto& [text, cells] : missing) {
    texts += fmt::format("{}{} in {}", texts.empty() ? "" : ", ", shown(text), so_many_cells(cells));
  }
  if (!texts.empty())
    notes.push_back(fmt::format("Read as missing: {}. {} changes the list.", texts, spelled("missing")));
  return notes;
}

}  // namespace sortal
