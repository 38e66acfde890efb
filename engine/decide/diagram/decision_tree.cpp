#include "engine/decide/diagram/decision_tree.h"

#include <fmt/core.h>

#include <span>

#include "engine/decide/diagram/elimination.h"
#include "engine/decide/diagram/solver.h"
#include "engine/system/option_spelling.h"

namespace sortal::decide {
namespace {

bool varies_with(const Factor& table, const Axis& axis, size_t nodes) {
  Assignment assignment(nodes);
  do {
    const size_t offset = table.offset(assignment);
    if (assignment[axis.node] > 0 && table.cells()[offset] != table.cells()[offset - axis.stride]) return true;
  } while (next_combination(table.axes(), assignment));
  return false;
}

class TreeGrower {
 public:
  explicit TreeGrower(const Diagram& diagram) : diagram_(diagram), path_(diagram.nothing_known()) {}

  // Branches on each node of `order`, and after them, unless these are the hidden ones, on the hidden nodes.
  void grow(DecisionTree& tree, std::span<const int> order, bool hidden, size_t depth) {
    constexpr size_t kMaxDepth = 500;
    while (!order.empty() && diagram_.axis(order[0]).size == 1) order = order.subspan(1);
    if (order.empty() && !hidden) return grow(tree, hidden_nodes_that_matter(), true, depth);
    if (order.empty()) {
      for (const Node& node : diagram_.nodes) tree.expected_utility += node.is_utility() ? node.table.at(path_) : 0;
      return;
    }
    tree.node = order[0];
    const bool decision = diagram_.nodes[tree.node].is_decision();
    const std::vector<double> probabilities =
        decision ? std::vector<double>(diagram_.axis(tree.node).size, 1) : posterior(diagram_, tree.node, path_);
    for (size_t value = 0; value < probabilities.size(); ++value) {
      if (!(probabilities[value] > 0)) continue;
      if (++branches_ > kMaxTreeBranches || depth > kMaxDepth) {
        throw LimitError(
            fmt::format("the decision tree has more than {} branches or {} levels. Leave out {}; the policy holds the "
                        "same choices.",
                        kMaxTreeBranches, kMaxDepth, spelled("tree")));
      }
      DecisionTree& branch = tree.branches.emplace_back();
      path_[tree.node] = branch.value = static_cast<int>(value);
      branch.probability = probabilities[value];
      grow(branch, order.subspan(1), hidden, depth + 1);
    }
    path_[tree.node] = kUnset;
    roll_back(tree, decision);
  }

 private:
  static void roll_back(DecisionTree& tree, bool decision) {
    std::vector<double> values;
    for (DecisionTree& branch : tree.branches) {
      values.push_back(branch.expected_utility);
      tree.expected_utility += branch.probability * branch.expected_utility;
      branch.chosen = !decision;
    }
    if (!decision) return;
    DecisionTree& best = tree.branches[best_option(values)];
    best.chosen = true;
    tree.expected_utility = best.expected_utility;
  }

  // Judged by the tables as the path has narrowed them: on the long path, the table's strength no longer matters.
  std::vector<int> hidden_nodes_that_matter() const {
    std::vector<bool> matters(diagram_.nodes.size());
    std::vector<int> found;
    for (int node = diagram_.size() - 1; node >= 0; --node) {
      if (!matters[node] && !diagram_.nodes[node].is_utility()) continue;
      if (matters[node]) found.push_back(node);
      const Factor table = diagram_.nodes[node].table.slice(path_);
      for (const Axis& axis : table.axes()) {
        if (!matters[axis.node] && varies_with(table, axis, matters.size())) matters[axis.node] = true;
      }
    }
    return {found.rbegin(), found.rend()};
  }

  const Diagram& diagram_;
  Assignment path_;
  size_t branches_ = 0;
};

}  // namespace

size_t DecisionTree::leaves(bool best_only) const {
  size_t count = branches.empty() ? 1 : 0;
  for (const DecisionTree& branch : branches) count += branch.chosen || !best_only ? branch.leaves(best_only) : 0;
  return count;
}

DecisionTree decision_tree(const Diagram& diagram) {
  std::vector<int> order = diagram.known_before(diagram.decision_count() - 1);
  if (!diagram.decisions.empty()) order.push_back(diagram.decisions.back());
  DecisionTree tree;
  TreeGrower(diagram).grow(tree, order, false, 0);
  return tree;
}

}  // namespace sortal::decide
