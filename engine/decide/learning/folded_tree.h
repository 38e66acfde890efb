// A stage's tree, made as small as it can be for rolling back at many beliefs.
#pragma once

#include <vector>

#include "engine/decide/learning/stage_tree.h"

namespace sortal::decide {

inline constexpr size_t kBeliefBlock = 128;

// Between its decisions a tree is linear, so each such part is folded into one leaf: a weighted sum of features.
struct FoldedTree : Tree {
  struct Term {
    size_t feature = 0;
    double weight = 0;
  };

  explicit FoldedTree(const StageTree& tree);

  // `features` holds a row of kBeliefBlock numbers for each world (its probability), and then for each signal (its
  // weight times the value of the later stages). `rows` has room for a row for each level. Its first gets the values.
  void evaluate(const double* features, double* rows) const;

  std::vector<std::vector<Term>> terms;  // For each leaf.
};

}  // namespace sortal::decide
