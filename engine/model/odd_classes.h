// Classes that are only a handful of odd rows, such as errors. They are shown apart from the main ones.
#pragma once

#include <vector>

#include "engine/model/model.h"

namespace sortal {

// Whether the class has under 20 rows and under 0.5% of the table.
bool is_handful(const Model& model, size_t k);

// Both lists have the largest first.
struct ClassesBySize {
  explicit ClassesBySize(const Model& model);

  std::vector<Label> main;
  std::vector<Label> odd;  // The handfuls, unless the user named them, or they hold over a tenth of the table.
};

}  // namespace sortal
