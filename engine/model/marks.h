// What marks a class out: from the whole table, and from the classes that would otherwise read the same.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/model/model.h"

namespace sortal {

// One feature of a class: the share of a value, or else the mean of a numeric column.
struct Mark {
  struct Neighbour {
    size_t k = 0;
    std::string name;
    double figure = 0;
  };

  const ColumnInfo* column = nullptr;
  std::optional<std::string> value;
  double in_class = 0;
  double overall = 0;
  std::optional<Neighbour> unlike = {};         // The class that this mark is there to tell it from.
  std::shared_ptr<const ColumnInfo> item = {};  // What `column` points to, if it is one of a sparse column's.
};

// At most `most` marks among the columns of this use that depend on the class. The first is the strongest against the
// whole table. While the marks so far are also true of other classes, the next tells the class from the nearest of
// those. Otherwise it is the next strongest.
std::vector<Mark> class_marks(const Model& model, size_t k, size_t most, ColumnUse use = ColumnUse::kShapes);

}  // namespace sortal
