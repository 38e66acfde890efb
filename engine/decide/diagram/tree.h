// The shape of a tree of chances and decisions, and its roll-back.
#pragma once

#include <algorithm>
#include <vector>

#include "engine/decide/diagram/diagram.h"

namespace sortal::decide {

// Branches are in depth-first order, so the root is 0 and each comes before its children.
struct Tree {
  struct Branch {
    int parent = kUnset;
    int value = kUnset;  // Of the parent's node.
    int node = kUnset;   // What is seen or decided here; kUnset at a leaf.
    bool decision = false;
    size_t depth = 0;
    std::vector<int> children;
  };

  // Appends a leaf and returns its number.
  int add(int parent, int value);
  // Takes back the latest leaf.
  void remove_last();
  // What is known on arriving at a branch.
  Assignment path_to(int branch, const Diagram& diagram) const;

  std::vector<Branch> branches;
  size_t levels = 0;
};

// Sums over chances and maximises over options, for kWidth valuations at once. Values are weighted by their
// probability. `fill(leaf, row)` writes a leaf's values, and `visit(branch, row)` receives each branch's. `rows` has
// room for a row for each level; the first gets the root's. It is inlined to take its caller's vector instructions.
template <size_t kWidth, class Fill, class Visit>
[[gnu::always_inline]] inline void roll_back(const Tree& tree, double* rows, const Fill& fill, const Visit& visit) {
  for (auto index = static_cast<int>(tree.branches.size()) - 1; index >= 0; --index) {
    const Tree::Branch& branch = tree.branches[index];
    double* row = rows + branch.depth * kWidth;
    if (branch.children.empty()) fill(index, row);
    visit(index, row);
    if (branch.parent == kUnset) return;
    const Tree::Branch& parent = tree.branches[branch.parent];
    double* above = row - kWidth;
    if (index == parent.children.back()) {
      for (size_t i = 0; i < kWidth; ++i) above[i] = row[i];
    } else if (parent.decision) {
      for (size_t i = 0; i < kWidth; ++i) above[i] = above[i] > row[i] ? above[i] : row[i];
    } else {
      for (size_t i = 0; i < kWidth; ++i) above[i] += row[i];
    }
  }
}

// A tree solved for one valuation. Reuse one to save allocations.
struct Rollback {
  // Sizes `mass` and `value`, for the caller to fill in at the leaves.
  void reset(const Tree& tree);
  void solve(const Tree& tree);

  double total() const { return value[0]; }
  // The total if the choices of another are followed.
  double total_under(const Tree& tree, const Rollback& other) const;
  // Whether the two choose alike wherever their choices lead.
  bool same_policy(const Rollback& other) const;

  // For each branch:
  std::vector<double> mass;   // Its probability, given the decisions on the way.
  std::vector<double> value;  // Its expected utility times its mass.
  std::vector<int> choice;    // The child chosen, at a decision.
  std::vector<char> followed;

 private:
  std::vector<double> scratch_;
};

}  // namespace sortal::decide
