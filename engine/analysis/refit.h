// A model's parts, adjusted to other rows. They keep their numbers, their roles and their components.
#pragma once

#include "engine/model/model.h"
#include "kernels/rows/shards.h"

namespace sortal {

struct RefittedParts {
  ColumnSet set;  // A class that has lost all its rows has no mass.
  std::vector<Label> labels;
  double nats = 0;
};

// `rows` are in the model's codes, in one block and one process.
RefittedParts refit_classes(const Model& model, const Shards& rows);

}  // namespace sortal
