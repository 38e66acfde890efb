// Classes of classes. Each class becomes one example, with its commonest value or its mean in each column that
// depends on the class, and the examples are classified like any table. Their classes are the next examples.
#pragma once

#include <vector>

#include "engine/model/model.h"
#include "search/options.h"

namespace sortal {

struct HierarchyLevel {
  std::vector<Label> groups;  // For each of the model's classes: its class at this level, numbered by mass.
  size_t classes = 0;
  double nats_saved = 0;  // In sending the examples, against one class.
};

// The levels above the model's own, from the lowest. They end where one class is the shortest.
// Of the options, it uses seed, effort and threads.
std::vector<HierarchyLevel> class_hierarchy(const Model& model, const SearchOptions& options);

}  // namespace sortal
