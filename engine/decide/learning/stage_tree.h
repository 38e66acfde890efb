// One stage as a tree of all that is seen and decided, in a form that is quick to solve at any belief.
//
// Both the probability of a leaf and the utility gained there are linear in the belief. Leaves whose likelihoods are
// proportional teach the same, and share a signal.
#pragma once

#include <span>
#include <vector>

#include "engine/decide/diagram/tree.h"
#include "engine/decide/learning/belief.h"

namespace sortal::decide {

struct StageTree : Tree {
  struct Leaf {
    size_t cell = 0;  // Its place in a table over the timeline.
    size_t signal = 0;
    double scale = 0;             // Its likelihood is this times its signal's.
    std::vector<double> utility;  // For each world: the likelihood times the expected utility.
  };

  // Covers the worlds that `belief` holds possible.
  StageTree(const Diagram& diagram, const Belief& belief);

  std::span<const double> likelihoods(size_t signal) const { return {&signal_likelihoods[signal * worlds], worlds}; }
  // `later` is the value of the remaining stages after each signal, or empty.
  void solve(std::span<const double> belief, std::span<const double> later, Rollback& rollback) const;

  size_t worlds = 0;
  size_t signals = 0;
  std::vector<int> timeline;
  std::vector<Leaf> leaves;                // For each branch; blank for those that are not leaves.
  std::vector<double> signal_likelihoods;  // [signal][world]
};

}  // namespace sortal::decide
