// The decision tree of a diagram, without its impossible branches.
#pragma once

#include <vector>

#include "engine/decide/diagram/tree.h"

namespace sortal::decide {

inline constexpr size_t kMaxTreeBranches = 20'000;

struct DecisionTree : Tree {
  double expected_utility(int branch) const { return solved.value[branch] / solved.mass[branch]; }
  size_t leaves(bool best_only) const;

  Rollback solved;
};

// Branches on what is seen and decided, in order of time, and then on the hidden nodes that the utilities still
// depend on. Nodes with one value are left out.
DecisionTree decision_tree(const Diagram& diagram);

}  // namespace sortal::decide
