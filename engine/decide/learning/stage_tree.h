// One stage as a tree of all that is seen and decided, in a form that is quick to solve at any belief.
//
// Both the probability of a leaf and the utility gained there are linear in the belief. Leaves whose likelihoods are
// proportional teach the same, and share a signal.
#pragma once

#include <span>
#include <vector>

#include "engine/decide/learning/belief.h"

namespace sortal::decide {

struct StageTree {
  struct Branch {
    int parent = kUnset;
    int value = kUnset;  // Of the parent's node.
    int node = kUnset;   // What is seen or decided here; kUnset at a leaf.
    bool decision = false;
    std::vector<int> children;  // Those that are possible.

    // At a leaf:
    size_t cell = 0;  // Its place in a table over the timeline.
    size_t signal = 0;
    double scale = 0;             // Its likelihood is this times its signal's.
    std::vector<double> utility;  // For each world: the likelihood times the expected utility.
  };

  // Covers the worlds that `belief` holds possible.
  StageTree(const Diagram& diagram, const Belief& belief);

  std::span<const double> likelihoods(size_t signal) const { return {&signal_likelihoods[signal * worlds], worlds}; }
  // What is known on arriving at a branch.
  Assignment path_to(int branch, const Diagram& diagram) const;

  size_t worlds = 0;
  size_t signals = 0;
  std::vector<int> timeline;
  std::vector<Branch> branches;            // The root first, and each before its children.
  std::vector<double> signal_likelihoods;  // [signal][world]
};

// The tree solved at one belief. Reuse one to save allocations.
struct Rollback {
  // `later` is the value of the remaining stages after each signal, or empty. With `fixed`, its choices are followed.
  void run(const StageTree& tree, std::span<const double> belief, std::span<const double> later,
           const Rollback* fixed = nullptr);
  // Whether the two choose alike wherever their choices lead.
  bool same_policy(const StageTree& tree, const Rollback& other) const;
  double total() const { return value[0]; }

  std::vector<double> signal_weight;  // The signal's likelihoods, averaged over the belief.
  // For each branch:
  std::vector<double> mass;   // Its probability, given the decisions on the way.
  std::vector<double> value;  // Its expected utility times its mass.
  std::vector<int> choice;    // The child chosen, at a decision.
  std::vector<char> followed;

 private:
  std::vector<double> options_;
};

}  // namespace sortal::decide
