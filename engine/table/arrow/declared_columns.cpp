#include "engine/table/arrow/declared_columns.h"

#include <cstring>
#include <nlohmann/json.hpp>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "engine/table/arrow/batch_feed.h"

namespace sortal {
namespace {

// Metadata is a count of pairs, and then each key and value after its length. All the numbers have 32 bits.
std::string_view metadata_value(const char* metadata, std::string_view key) {
  const auto take_number = [&] {
    int32_t number = 0;
    std::memcpy(&number, metadata, sizeof number);
    metadata += sizeof number;
    return number;
  };
  const auto take_text = [&] {
    const int32_t size = take_number();
    metadata += size;
    return std::string_view(metadata - size, size);
  };
  for (int32_t pairs = metadata == nullptr ? 0 : take_number(); pairs > 0; --pairs) {
    const bool found = take_text() == key;
    if (const std::string_view value = take_text(); found) return value;
  }
  return {};
}

// An index that is a range is stored as its ends, and has no column.
std::set<std::string> pandas_index_columns(const ArrowSchema& table) {
  const std::string_view text = metadata_value(table.metadata, "pandas");
  if (text.empty()) return {};
  nlohmann::json pandas = nlohmann::json::parse(text, nullptr, false);
  if (!pandas.contains("index_columns")) return {};
  std::set<std::string> names;
  for (const nlohmann::json& level : pandas["index_columns"]) {
    if (level.is_string()) names.insert(level.get<std::string>());
  }
  return names;
}

bool is_factor(const ArrowSchema& column) { return metadata_value(column.metadata, "factor") == "1"; }

}  // namespace

bool lists_its_levels(const ArrowSchema& column) {
  return column.dictionary != nullptr && ((column.flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0 || is_factor(column));
}

std::vector<Declared> declared_columns(const ArrowSchema& table) {
  const std::set<std::string> index = pandas_index_columns(table);
  std::vector<Declared> declared;
  for (const ArrowSchema* column : std::span(table.children, table.n_children)) {
    const std::string name = column->name == nullptr ? "" : column->name;
    // polars keeps such a column, and drops the metadata.
    const bool is_index = is_unnamed_index(name) || index.contains(name);
    declared.push_back(is_index                        ? Declared::kIndex
                       : column->dictionary == nullptr ? Declared::kNothing
                       : is_factor(*column)            ? Declared::kLevels
                                                       : Declared::kCategories);
  }
  return declared;
}

}  // namespace sortal
