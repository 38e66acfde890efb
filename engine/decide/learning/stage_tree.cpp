#include "engine/decide/learning/stage_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/decide/diagram/elimination.h"
#include "engine/decide/learning/direction_index.h"
#include "kernels/base/option_spelling.h"

namespace sortal::decide {
namespace {

// A branch takes about as much memory as this many cells.
constexpr size_t kCellsForEachBranch = 32;

class StageTreeBuilder {
 public:
  StageTreeBuilder(StageTree& tree, const Diagram& diagram, const Belief& belief)
      : tree_(tree), diagram_(diagram), signals_(belief.worlds()) {
    // A hypothesis may be on the timeline too, so each world is entered as evidence.
    const Diagram flat = belief.flattened().apply(diagram);
    const std::vector<double> weights = belief.flattened().probabilities();
    const std::vector<int> hypotheses = diagram.hypotheses();
    Assignment world = diagram.nothing_known();
    for (size_t number = 0; number < weights.size(); ++number) {
      for (size_t i = 0; i < hypotheses.size(); ++i) world[hypotheses[i]] = belief.value_in(number, i);
      const Factor unweight({}, {weights[number] > 0 ? 1 / weights[number] : 0});
      std::vector<Factor> utilities;
      for (int node = 0; node < diagram.size(); ++node) {
        if (diagram.nodes[node].is_utility()) utilities.push_back(marginal(flat, tree.timeline, world, node));
      }
      const Axes axes = diagram.axes(tree.timeline);
      likelihoods_.push_back(sum_of_products({marginal(flat, tree.timeline, world), unweight}, axes));
      utilities_.push_back(sum_of_products({max_of_sums(utilities, axes), unweight}, axes));
    }
  }

  // Leaves out what is impossible.
  void grow(int parent, int value, size_t level, size_t cell) {
    while (level < tree_.timeline.size() && diagram_.axis(tree_.timeline[level]).size == 1) ++level;
    const int index = tree_.add(parent, value);
    tree_.leaves.resize(tree_.branches.size());
    const bool possible =
        level == tree_.timeline.size() ? fill_leaf(tree_.leaves[index], cell) : split(index, level, cell);
    if (!possible) tree_.remove_last();
  }

 private:
  bool split(int index, size_t level, size_t cell) {
    const Axis axis = diagram_.axis(tree_.timeline[level]);
    tree_.branches[index].node = axis.node;
    tree_.branches[index].decision = diagram_.nodes[axis.node].is_decision();
    for (size_t value = 0; value < axis.size; ++value)
      grow(index, static_cast<int>(value), level + 1, cell * axis.size + value);
    return !tree_.branches[index].children.empty();
  }

  bool fill_leaf(StageTree::Leaf& leaf, size_t cell) {
    for (const Factor& likelihood : likelihoods_) leaf.scale += likelihood.cells()[cell];
    if (leaf.scale == 0) return false;
    leaf.cell = cell;
    std::vector<double> logs;
    for (size_t world = 0; world < tree_.worlds; ++world) {
      leaf.utility.push_back(utilities_[world].cells()[cell]);
      logs.push_back(std::log(likelihoods_[world].cells()[cell]));
    }
    leaf.signal = signals_.number_of(logs);
    if (leaf.signal == tree_.signals) {
      ++tree_.signals;
      for (const Factor& likelihood : likelihoods_)
        tree_.signal_likelihoods.push_back(likelihood.cells()[cell] / leaf.scale);
    }
    return true;
  }

  StageTree& tree_;
  const Diagram& diagram_;
  std::vector<Factor> likelihoods_;  // For each world, over the timeline.
  std::vector<Factor> utilities_;
  DirectionIndex signals_;
};

double dot(std::span<const double> left, std::span<const double> right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

}  // namespace

StageTree::StageTree(const Diagram& diagram, const Belief& belief)
    : worlds(belief.worlds()), timeline(diagram.known_before(diagram.decision_count())) {
  const double courses = cell_count(diagram.axes(timeline));
  if (const double cells = courses * static_cast<double>(kCellsForEachBranch + 4 * worlds);
      cells > static_cast<double>(diagram.max_cells)) {
    throw LimitError(
        fmt::format("a stage can run in {:.6g} ways, and learning from them needs {:.6g} cells; the limit is {}. Let "
                    "fewer nodes be seen, or raise {}.",
                    courses, cells, diagram.max_cells, spelled("max-cells")));
  }
  StageTreeBuilder(*this, diagram, belief).grow(kUnset, kUnset, 0, 0);
}

void StageTree::solve(std::span<const double> belief, std::span<const double> later, Rollback& rollback) const {
  rollback.reset(*this);
  for (size_t index = 0; index < branches.size(); ++index) {
    if (!branches[index].children.empty()) continue;
    const Leaf& leaf = leaves[index];
    const double mass = rollback.mass[index] = leaf.scale * dot(likelihoods(leaf.signal), belief);
    rollback.value[index] = dot(leaf.utility, belief) + (later.empty() ? 0 : mass * later[leaf.signal]);
  }
  rollback.solve(*this);
}

}  // namespace sortal::decide
