// The decision tree of a diagram, without its impossible branches.
#pragma once

#include <vector>

#include "engine/decide/diagram/diagram.h"

namespace sortal::decide {

inline constexpr size_t kMaxTreeBranches = 20'000;

struct DecisionTree {
  int value = kUnset;      // Of the node above.
  double probability = 1;  // Of that value, given the path so far; 1 for an option.
  bool chosen = true;      // False for an option that is not the best.
  double expected_utility = 0;
  int node = kUnset;  // What is seen or decided next; kUnset at a leaf.
  std::vector<DecisionTree> branches;

  size_t leaves(bool best_only) const;
};

// Branches on what is seen and decided, in order of time, and then on the hidden nodes that the utilities still
// depend on. Nodes with one value are left out.
DecisionTree decision_tree(const Diagram& diagram);

}  // namespace sortal::decide
