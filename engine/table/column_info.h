// What is known about one column of the input. This is plain data, which a saved model holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sortal {

// The first three can be modelled. kUnread is the type of a column whose cells were not looked at.
// The last two are those of a sparse column.
enum class ColumnType : uint8_t {
  kCategorical,
  kReal,
  kCount,
  kId,
  kText,
  kTimestamp,
  kConstant,
  kEmpty,
  kUnread,
  kCounts,
  kSites
};

enum class ColumnUse : uint8_t {
  kShapes,     // In the table that shapes the classes.
  kDescribed,  // In the table that is only described.
  kLabel,
  kId,
  kWeights,
  kSetAside,
  kMatrix,  // The sparse column of the table that shapes the classes, which then has no other.
};

const char* name_of(ColumnType type);
const char* name_of(ColumnUse use);
std::optional<ColumnType> column_type_named(std::string_view name);
std::optional<ColumnUse> column_use_named(std::string_view name);

// The last value of a column that has missing cells, when missing is a value.
inline constexpr std::string_view kMissingValueName = "(missing)";

// The sites that vary in an alignment.
struct SiteMap {
  std::vector<std::string_view> values_of(size_t site) const;

  bool by_position = false;  // Otherwise they have names, as in a VCF.
  std::vector<uint32_t> patterns;
  std::vector<std::string> values;  // In the order of the pattern's items, with commas between them.
};

struct ColumnInfo {
  std::string name;
  ColumnType type = ColumnType::kUnread;
  ColumnUse use = ColumnUse::kSetAside;
  std::string reason;  // Why it is set aside, such as "it has one value".
  size_t number = 0;   // For kShapes and kDescribed, its place in that table's schema; for kLabel, in Dataset::labels.

  // The names of a categorical column's values, by code: numbers by size, then text by its folded case;
  // or in the order that its source lists them.
  std::vector<std::string> values;
  std::shared_ptr<const SiteMap> sites;  // For a sparse column, `values` names the items, or else these sites.
  uint64_t width = 0;                    // And the input had so many columns, with those that do not vary.
  bool missing_is_value = false;         // The last value stands for a missing cell.
  bool ordered = false;                  // The user or the source says that its categories have an order.
  bool part_of_total = false;            // The user says that it counts a part of each row's total.
  bool covariate = false;                // These two are described columns with a further use.
  bool outcome = false;

  std::string unit;  // What a numeric column's cells have beside their numbers, such as % or $.
  // In a column of no and yes that stands for ticks: the text of a tick. A blank is no.
  std::string choice;
  // If the ticks are in the lists of another column: its name, and what stands between their items.
  std::string list;
  std::string list_separator;

  // These count rows of weight above 0, once each.
  uint64_t filled = 0;
  uint64_t missing = 0;
  std::vector<std::pair<std::string, uint64_t>> missing_texts;  // The missing cells that were not blank.

  bool operator==(const ColumnInfo&) const = default;
};

// The name of its use, or "covariate" or "outcome".
const char* role_name(const ColumnInfo& column);

const ColumnInfo* find_id_column(const std::vector<ColumnInfo>& columns);      // Null if there is none.
const ColumnInfo* find_matrix_column(const std::vector<ColumnInfo>& columns);  // The same.
// With a sparse column counted as those that it stands for.
size_t column_count(const std::vector<ColumnInfo>& columns);
// For SearchOptions::counts_of.
std::vector<uint32_t> parts_of_total(const std::vector<ColumnInfo>& columns);

// The columns of one use, by their number.
std::vector<const ColumnInfo*> columns_used_as(const std::vector<ColumnInfo>& columns, ColumnUse use);

}  // namespace sortal
