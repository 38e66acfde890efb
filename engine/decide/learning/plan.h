// The expected total over several stages, by dynamic programming over (stages left, belief).
#pragma once

#include <cstdint>
#include <vector>

#include "engine/decide/learning/stage_tree.h"

namespace sortal::decide {

class DirectionIndex;
struct FoldedTree;

struct PlanOptions {
  size_t stages = 1;
  bool look_ahead = false;  // Otherwise each stage is solved alone, at the belief it starts with.
  bool keep_all = false;    // Keep the values for every stage, so that the plan can be followed to its end.
  Limits limits;
  int threads = 1;
};

// Beliefs are numbered in the order they can first be reached; the present one is 0.
class Plan {
 public:
  // The tree must outlive the plan.
  Plan(const StageTree& tree, const Belief& belief, const PlanOptions& options);

  double total() const { return values(options_.stages)[0]; }
  size_t states() const { return states_; }
  uint32_t next(uint32_t belief, size_t signal) const { return next_[belief * tree_.signals + signal]; }
  // For each signal, the value of the stages after this one. Without `keep_all`, only for the first stage.
  std::vector<double> later(uint32_t belief, size_t stages_left) const;

 private:
  size_t beliefs() const { return probabilities_.size() / tree_.worlds; }
  const std::vector<double>& values(size_t stages_left) const { return values_[stages_left % values_.size()]; }
  void explore(const Belief& start);
  void weigh_signals(uint32_t belief, Rollback& rollback, double* weights);
  uint32_t successor(const double* logs, size_t signal, DirectionIndex& index);
  void check_size(size_t depth, size_t new_beliefs);
  void step_alone(size_t first, size_t count, const double* later, double* values) const;
  void step_ahead(const FoldedTree& folded, size_t first, size_t count, const double* later, double* values,
                  std::vector<double>& scratch) const;

  const StageTree& tree_;
  PlanOptions options_;
  size_t states_ = 0;
  std::vector<double> signal_logs_;    // [signal][world]
  std::vector<double> logs_;           // [belief][world]
  std::vector<double> probabilities_;  // [belief][world]
  std::vector<size_t> reached_;        // How many beliefs can be reached within each number of stages.
  std::vector<uint32_t> next_;         // [belief][signal]
  // [belief][signal]: the probability of the signal under the stage's own policy; looking ahead, its mean likelihood.
  std::vector<double> weights_;
  std::vector<double> rewards_;  // [belief]: the stage's own optimum. Not used when looking ahead.
  std::vector<double> scratch_;
  std::vector<std::vector<double>> values_;
};

// The diagram with one more utility: the value of the later stages, for each way that this one can end.
Diagram with_later_stages(Diagram diagram, const StageTree& tree, const std::vector<double>& later);

}  // namespace sortal::decide
