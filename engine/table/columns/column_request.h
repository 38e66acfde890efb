// What the options ask of each column.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/table/column_info.h"
#include "engine/table/read_options.h"
#include "engine/table/staging/column_stager.h"
#include "engine/table/staging/declared.h"

namespace sortal {

class ColumnFinder {
 public:
  explicit ColumnFinder(const std::vector<std::string>& names);

  // By exact name, or else by the one name that differs only in case. A guard against formulas makes no difference.
  std::optional<size_t> find_name(const std::string& name) const;
  // Also by position or range. They throw UsageError, naming the option.
  std::vector<size_t> find(const std::string& given, const char* option) const;
  size_t find_one(const std::string& given, const char* option) const;

 private:
  const std::vector<std::string>* names_;
  std::unordered_map<std::string, size_t> exact_;
  mutable std::unordered_multimap<std::string, size_t> folded_;  // Filled when first needed.
};

// id, customer_id, customerId, CustomerID, and what pandas and R call the names of rows.
bool is_id_name(const std::string& name);

struct ColumnRequest {
  std::string name;
  ColumnUse use = ColumnUse::kShapes;
  std::optional<ColumnType> type;
  std::optional<double> precision;
  size_t label_number = 0;
  Declared declared = Declared::kNothing;  // Unless an option overrules it.
  bool named_like_id = false;
  bool holds_lists = false;
  bool ordered = false;
  bool part_of_total = false;
  bool covariate = false;
  bool outcome = false;
  bool is_first = false;
  bool is_unnamed = false;
  bool has_levels = false;        // The source may list its categories.
  bool keeps_all_values = false;  // Only the source and the user say which cells are missing.
  std::vector<std::string> known_order;
  std::vector<std::string> likely_missing;
  bool in_matrix = false;  // Its type is that of its matrix, and not the user's.

  bool is_modelled() const { return use == ColumnUse::kShapes || use == ColumnUse::kDescribed; }
  bool prefers_numbers() const { return covariate || outcome; }
  bool is_typed() const { return is_modelled() || use == ColumnUse::kLabel; }
  bool wants_numbers() const {
    return use == ColumnUse::kWeights || type.value_or(ColumnType::kCategorical) != ColumnType::kCategorical;
  }
  Intake intake() const;
};

// All the columns that the options name, but for those of a long table.
std::vector<std::string> named_columns(const ReadOptions& options);

std::vector<ColumnRequest> requests_of(const std::vector<std::string>& names, const std::vector<Declared>& declared,
                                       const ReadOptions& options);

}  // namespace sortal
