#include "engine/table/column_info.h"

#include <algorithm>
#include <array>

namespace sortal {
namespace {

constexpr std::array kTypeNames = {"categorical", "real",  "count",  "id",     "text", "timestamp",
                                   "constant",    "empty", "unread", "counts", "sites"};
constexpr std::array kUseNames = {"shapes", "described", "label", "id", "weights", "set aside", "matrix"};

template <class Enum, class Names>
std::optional<Enum> enum_named(const Names& names, std::string_view name) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

const char* name_of(ColumnType type) { return kTypeNames[static_cast<size_t>(type)]; }
const char* name_of(ColumnUse use) { return kUseNames[static_cast<size_t>(use)]; }
std::optional<ColumnType> column_type_named(std::string_view name) { return enum_named<ColumnType>(kTypeNames, name); }
std::optional<ColumnUse> column_use_named(std::string_view name) { return enum_named<ColumnUse>(kUseNames, name); }

const char* role_name(const ColumnInfo& column) {
  return column.covariate ? "covariate" : column.outcome ? "outcome" : name_of(column.use);
}

const ColumnInfo* find_id_column(const std::vector<ColumnInfo>& columns) {
  const std::vector<const ColumnInfo*> found = columns_used_as(columns, ColumnUse::kId);
  return found.empty() ? nullptr : found.front();
}

const ColumnInfo* find_matrix_column(const std::vector<ColumnInfo>& columns) {
  return !columns.empty() && columns.back().use == ColumnUse::kMatrix ? &columns.back() : nullptr;
}

size_t column_count(const std::vector<ColumnInfo>& columns) {
  const ColumnInfo* matrix = find_matrix_column(columns);
  return columns.size() + (matrix == nullptr ? 0 : matrix->width - 1);
}

std::vector<std::string_view> SiteMap::values_of(size_t site) const {
  std::vector<std::string_view> names;
  for (std::string_view rest = values[site]; !rest.empty();) {
    names.push_back(rest.substr(0, rest.find(',')));
    rest.remove_prefix(std::min(names.back().size() + 1, rest.size()));
  }
  return names;
}

std::vector<uint32_t> parts_of_total(const std::vector<ColumnInfo>& columns) {
  std::vector<uint32_t> numbers;
  for (const ColumnInfo* column : columns_used_as(columns, ColumnUse::kShapes)) {
    if (column->part_of_total) numbers.push_back(column->number);
  }
  return numbers;
}

std::vector<const ColumnInfo*> columns_used_as(const std::vector<ColumnInfo>& columns, ColumnUse use) {
  std::vector<const ColumnInfo*> found;
  for (const ColumnInfo& column : columns) {
    if (column.use == use) found.push_back(&column);
  }
  std::stable_sort(found.begin(), found.end(), [](auto* a, auto* b) { return a->number < b->number; });
  return found;
}

}  // namespace sortal
