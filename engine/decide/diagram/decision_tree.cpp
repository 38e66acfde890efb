#include "engine/decide/diagram/decision_tree.h"

#include <fmt/core.h>

#include <span>

#include "engine/decide/diagram/elimination.h"
#include "kernels/base/option_spelling.h"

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

  DecisionTree run(std::span<const int> order) {
    grow(tree_.add(kUnset, kUnset), 1, order, false);
    tree_.solved.reset(tree_);
    for (const Leaf& leaf : leaves_) {
      tree_.solved.mass[leaf.branch] = leaf.mass;
      tree_.solved.value[leaf.branch] = leaf.mass * leaf.utility;
    }
    tree_.solved.solve(tree_);
    return std::move(tree_);
  }

 private:
  struct Leaf {
    int branch = 0;
    double mass = 0;
    double utility = 0;
  };

  // Branches on each node of `order`, and after them, unless these are the hidden ones, on the hidden nodes.
  void grow(int branch, double mass, std::span<const int> order, bool hidden) {
    constexpr size_t kMaxDepth = 500;
    while (!order.empty() && diagram_.axis(order[0]).size == 1) order = order.subspan(1);
    if (order.empty() && !hidden) return grow(branch, mass, hidden_nodes_that_matter(), true);
    if (order.empty()) {
      Leaf& leaf = leaves_.emplace_back(Leaf{branch, mass, 0});
      for (const Node& node : diagram_.nodes) leaf.utility += node.is_utility() ? node.table.at(path_) : 0;
      return;
    }
    const int node = tree_.branches[branch].node = order[0];
    const bool decision = tree_.branches[branch].decision = diagram_.nodes[node].is_decision();
    const std::vector<double> probabilities =
        decision ? std::vector<double>(diagram_.axis(node).size, 1) : posterior(diagram_, node, path_);
    for (size_t value = 0; value < probabilities.size(); ++value) {
      if (!(mass * probabilities[value] > 0)) continue;
      if (tree_.branches.size() > kMaxTreeBranches || tree_.levels > kMaxDepth + 1) {
        throw LimitError(
            fmt::format("the decision tree has more than {} branches or {} levels. Leave out {}; the policy holds the "
                        "same choices.",
                        kMaxTreeBranches, kMaxDepth, spelled("tree")));
      }
      path_[node] = static_cast<int>(value);
      grow(tree_.add(branch, path_[node]), mass * probabilities[value], order.subspan(1), hidden);
    }
    path_[node] = kUnset;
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
  DecisionTree tree_;
  std::vector<Leaf> leaves_;
};

}  // namespace

size_t DecisionTree::leaves(bool best_only) const {
  size_t count = 0;
  for (size_t index = 0; index < branches.size(); ++index) {
    if (branches[index].children.empty() && (solved.followed[index] || !best_only)) ++count;
  }
  return count;
}

DecisionTree decision_tree(const Diagram& diagram) {
  std::vector<int> order = diagram.known_before(diagram.decision_count() - 1);
  if (!diagram.decisions.empty()) order.push_back(diagram.decisions.back());
  return TreeGrower(diagram).run(order);
}

}  // namespace sortal::decide
