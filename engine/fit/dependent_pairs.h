// The pairs of columns that still depend on each other within the classes, which the model takes as independent.
#pragma once

#include <span>
#include <vector>

#include "engine/model/model.h"
#include "kernels/rows/shards.h"

namespace sortal {

struct DependentPair {
  size_t first = 0;  // Columns of the schema.
  size_t second = 0;
  double strength = 0;  // Cramer's V within classes, corrected for chance: from 0 to 1.
  double z = 0;         // The standard deviations by which chi-square exceeds chance.

  bool beyond_chance() const { return z > 4.5; }
};

// A few pairs, the surest first, judged on a sample of the rows. Numbers count by their bins.
std::vector<DependentPair> find_dependent_pairs(const Shards& rows, const ColumnSet& set,
                                                std::span<const Label> labels);

}  // namespace sortal
