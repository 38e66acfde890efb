// Plays the loop of decide, observe and update against a chosen truth.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/decide/learning/plan.h"

namespace sortal::decide {

struct Simulation {
  double mean_total = 0;
  double standard_error = 0;
  std::vector<double> mean_final_belief;  // For each world.
  // For each run in which the policy changed: the stages that were played before it did. Sorted.
  std::vector<size_t> stages_to_change;
};

// Each run draws its world from `truth`, starts from `belief`, and draws every node from the diagram's tables.
// The result depends on the seed, and not on the threads.
Simulation simulate(const Diagram& diagram, const Belief& belief, const Belief& truth, size_t runs, uint64_t seed,
                    PlanOptions options);

}  // namespace sortal::decide
