// A model's classes, adjusted to other rows. They keep their numbers, their roles and the form of their dependencies.
#pragma once

#include "engine/model/model.h"
#include "kernels/rows/shards.h"

namespace sortal {

struct Refit {
  ColumnSet set;  // A class that has lost all its rows has no mass.
  std::vector<Label> labels;
  double entropy = 0;
};

// `rows` are in the model's codes, in one block and one process.
Refit refit_classes(const Model& model, const Shards& rows);

}  // namespace sortal
