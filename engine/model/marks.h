// What marks a class out from the whole table.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/model/model.h"

namespace sortal {

// One column's most telling feature in one class: the share of a value, or else the mean of a numeric column.
struct Mark {
  const ColumnInfo* column = nullptr;
  std::optional<std::string> value;
  double in_class = 0;
  double overall = 0;
  double nats = 0;  // The divergence of the class from the whole table, for one row.
};

// At most `most` marks, the strongest first, among the columns of this use that depend on the class.
std::vector<Mark> class_marks(const Model& model, size_t k, size_t most, ColumnUse use = ColumnUse::kShapes);

}  // namespace sortal
