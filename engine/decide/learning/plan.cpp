#include "engine/decide/learning/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/decide/learning/direction_index.h"
#include "engine/decide/learning/folded_tree.h"
#include "kernels/base/option_spelling.h"
#include "kernels/base/parallel.h"

namespace sortal::decide {
namespace {

// A world this far below the likeliest is dropped. Belief is a martingale, so the chance that it would have come
// back is e^-37, less than the resolution of a double.
constexpr double kNegligibleLog = -37;
constexpr size_t kBeliefsForEachTask = 256 * kBeliefBlock;  // Threads meet after each stage, so small ones use none.

}  // namespace

Plan::Plan(const StageTree& tree, const Belief& belief, const PlanOptions& options)
    : tree_(tree), options_(options), signal_logs_(tree.signal_likelihoods) {
  for (double& log : signal_logs_) log = std::log(log);
  explore(belief);
  values_.resize(options.keep_all ? options.stages + 1 : 2);
  values_[0].assign(beliefs(), 0);
  const FoldedTree folded(tree);
  std::vector<std::vector<double>> scratch(options.threads);
  for (size_t left = 1; left <= options.stages; ++left) {
    const size_t count = reached_[std::min(options.stages - left, reached_.size() - 1)];
    const double* later = values(left - 1).data();
    std::vector<double>& now = values_[left % values_.size()];
    now.resize(count);
    const auto run_task = [&](size_t task, int worker) {
      const size_t end = std::min(count, (task + 1) * kBeliefsForEachTask);
      for (size_t first = task * kBeliefsForEachTask; first < end; first += kBeliefBlock) {
        const size_t size = std::min(kBeliefBlock, end - first);
        options.look_ahead ? step_ahead(folded, first, size, later, now.data(), scratch[worker])
                           : step_alone(first, size, later, now.data());
      }
    };
    const size_t tasks = (count + kBeliefsForEachTask - 1) / kBeliefsForEachTask;
    tasks == 1 ? run_task(0, 0) : parallel_for(tasks, options.threads, run_task);
  }
}

// Breadth first, so the beliefs that a stage can start with are the first so many.
void Plan::explore(const Belief& start) {
  DirectionIndex index(tree_.worlds);
  logs_ = start.logs();
  probabilities_ = start.probabilities();
  index.number_of(logs_);
  check_size(0, 1);
  Rollback rollback;
  std::vector<double> logs;
  for (uint32_t belief = 0; belief < beliefs(); ++belief) {
    if (reached_.empty() || belief == reached_.back()) reached_.push_back(beliefs());
    const size_t depth = reached_.size() - 1;
    const size_t before = beliefs();
    weights_.resize(weights_.size() + tree_.signals);
    double* weights = &weights_[belief * tree_.signals];
    weigh_signals(belief, rollback, weights);
    logs.assign(logs_.data() + belief * tree_.worlds, logs_.data() + (belief + 1) * tree_.worlds);
    for (size_t signal = 0; signal < tree_.signals; ++signal) {
      const bool leads_on = weights[signal] > 0 && depth + 1 < options_.stages;
      next_.push_back(leads_on ? successor(logs.data(), signal, index) : 0);
    }
    check_size(depth + 1, beliefs() - before);
  }
}

void Plan::weigh_signals(uint32_t belief, Rollback& rollback, double* weights) {
  const std::span<const double> probabilities(&probabilities_[belief * tree_.worlds], tree_.worlds);
  if (options_.look_ahead) {
    for (size_t signal = 0; signal < tree_.signals; ++signal) {
      weights[signal] =
          std::inner_product(probabilities.begin(), probabilities.end(), tree_.likelihoods(signal).begin(), 0.0);
    }
    return;
  }
  tree_.solve(probabilities, {}, rollback);
  rewards_.push_back(rollback.total());
  for (size_t index = 0; index < tree_.branches.size(); ++index) {
    if (tree_.branches[index].node == kUnset && rollback.followed[index])
      weights[tree_.leaves[index].signal] += rollback.mass[index];
  }
}

uint32_t Plan::successor(const double* logs, size_t signal, DirectionIndex& index) {
  scratch_.resize(tree_.worlds);
  for (size_t world = 0; world < tree_.worlds; ++world)
    scratch_[world] = logs[world] + signal_logs_[signal * tree_.worlds + world];
  const double top = *std::max_element(scratch_.begin(), scratch_.end());
  for (double& log : scratch_) log = log - top < kNegligibleLog ? -HUGE_VAL : log;
  const uint32_t number = index.number_of(scratch_);
  if (number == beliefs()) {
    normalise_logs(scratch_);
    logs_.insert(logs_.end(), scratch_.begin(), scratch_.end());
    for (const double log : scratch_) probabilities_.push_back(std::exp(log));
  }
  return number;
}

// A belief first reached after `depth` stages is a state of every stage from then on.
void Plan::check_size(size_t depth, size_t new_beliefs) {
  constexpr size_t kUsualBranches = 64;
  constexpr size_t kBranchesForEachState = 4;  // Solving a tree on its own is this much dearer than a state.
  states_ += new_beliefs * (options_.stages - depth);
  const size_t branches = tree_.branches.size();
  const size_t work = options_.look_ahead ? states_ * (1 + branches / kUsualBranches)
                                          : std::max(states_, beliefs() * branches * kBranchesForEachState);
  if (work > options_.limits.states) {
    throw LimitError(
        fmt::format("planning {} stages takes more than the limit of {} states: {} beliefs by stage {}, in a tree of "
                    "{} branches. Plan fewer stages with {}, or raise {}.",
                    options_.stages, options_.limits.states, beliefs(), depth + 1, branches, spelled("stages"),
                    spelled("max-states")));
  }
  const size_t cells = beliefs() * (4 * tree_.worlds + 4 * tree_.signals) + (options_.keep_all ? states_ : 0);
  if (cells > options_.limits.cells || beliefs() > INT32_MAX) {
    throw LimitError(fmt::format(
        "planning {} stages takes more than the limit of {} cells: {} beliefs by stage {}. Plan fewer stages with {}, "
        "or raise {}.",
        options_.stages, options_.limits.cells, beliefs(), depth + 1, spelled("stages"), spelled("max-cells")));
  }
}

void Plan::step_alone(size_t first, size_t count, const double* later, double* values) const {
  for (size_t belief = first; belief < first + count; ++belief) {
    double value = rewards_[belief];
    for (size_t at = belief * tree_.signals; at < (belief + 1) * tree_.signals; ++at)
      value += weights_[at] * later[next_[at]];
    values[belief] = value;
  }
}

void Plan::step_ahead(const FoldedTree& folded, size_t first, size_t count, const double* later, double* values,
                      std::vector<double>& scratch) const {
  const size_t worlds = tree_.worlds;
  const size_t signals = tree_.signals;
  scratch.resize((worlds + signals + folded.levels) * kBeliefBlock);
  double* row = scratch.data();
  for (size_t world = 0; world < worlds; ++world, row += kBeliefBlock) {
    for (size_t i = 0; i < count; ++i) row[i] = probabilities_[(first + i) * worlds + world];
  }
  for (size_t signal = 0; signal < signals; ++signal, row += kBeliefBlock) {
    for (size_t i = 0, at = first * signals + signal; i < count; ++i, at += signals)
      row[i] = weights_[at] * later[next_[at]];
  }
  folded.evaluate(scratch.data(), row);
  std::copy_n(row, count, values + first);
}

std::vector<double> Plan::later(uint32_t belief, size_t stages_left) const {
  std::vector<double> result(tree_.signals);
  for (size_t signal = 0; signal < result.size(); ++signal)
    result[signal] = values(stages_left - 1)[next(belief, signal)];
  return result;
}

Diagram with_later_stages(Diagram diagram, const StageTree& tree, const std::vector<double>& later) {
  std::vector<double> cells(static_cast<size_t>(cell_count(diagram.axes(tree.timeline))));
  for (size_t index = 0; index < tree.branches.size(); ++index) {
    if (tree.branches[index].node == kUnset) cells[tree.leaves[index].cell] = later[tree.leaves[index].signal];
  }
  Node node;
  node.name = "later stages";
  node.kind = Node::Kind::kUtility;
  node.parents = tree.timeline;
  diagram.add(std::move(node), std::move(cells));
  return diagram;
}

}  // namespace sortal::decide
