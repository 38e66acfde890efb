// What happens under the best policy, as a tree.
#pragma once

#include <vector>

#include "engine/decide/diagram/solver.h"

namespace sortal::decide {

// It branches on the observations that some decision looks at, and follows only the option chosen.
struct PolicyTree {
  struct Step {
    int node = kUnset;  // What was seen or decided; kUnset at the root.
    int value = kUnset;
    double probability = 1;             // Given the steps before it.
    std::vector<double> option_values;  // For a decision.
    Assignment known;                   // After this step.
    std::vector<size_t> next;
  };

  // Grows level by level from the evidence of the solution, and stops at the last decision that fits in `max_steps`.
  PolicyTree(const Diagram& diagram, const Solution& solution, size_t max_steps);

  std::vector<Step> steps;  // The root first.
  bool complete = true;
};

}  // namespace sortal::decide
