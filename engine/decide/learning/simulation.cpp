#include "engine/decide/learning/simulation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "kernels/base/option_spelling.h"
#include "kernels/base/parallel.h"
#include "kernels/base/random.h"

namespace sortal::decide {
namespace {

int draw_from(const double* probabilities, size_t count, Random& random) {
  double rest = random.uniform();
  int drawn = 0;
  for (size_t value = 0; value < count && rest >= 0; ++value) {
    if (probabilities[value] > 0) drawn = static_cast<int>(value);
    rest -= probabilities[value];
  }
  return drawn;
}

struct RunResult {
  double total = 0;
  std::optional<size_t> stages_to_change;
  std::vector<double> final_belief;
};

class Player {
 public:
  Player(const Diagram& diagram, const StageTree& tree, const Plan* plan)
      : diagram_(diagram), tree_(tree), plan_(plan), last_decision_(diagram.last_decisions()) {}

  RunResult play(Belief belief, const Belief& truth, size_t stages, Random random) const {
    const std::vector<double> worlds = truth.probabilities();
    const int world = draw_from(worlds.data(), worlds.size(), random);
    const std::vector<int> hypotheses = diagram_.hypotheses();
    Assignment values(diagram_.nodes.size());
    for (size_t i = 0; i < hypotheses.size(); ++i) values[hypotheses[i]] = truth.value_in(world, i);
    RunResult run;
    Rollback first;
    Rollback policy;
    uint32_t planned_belief = 0;
    for (size_t stage = 0; stage < stages; ++stage) {
      tree_.solve(belief.probabilities(), plan_ ? plan_->later(planned_belief, stages - stage) : std::vector<double>(),
                  policy);
      if (stage == 0) first = policy;
      if (!run.stages_to_change && !first.same_policy(policy)) run.stages_to_change = stage;
      const size_t signal = play_stage(policy, values, random, run.total);
      belief.update(tree_.likelihoods(signal));
      if (plan_) planned_belief = plan_->next(planned_belief, signal);
    }
    run.final_belief = belief.probabilities();
    return run;
  }

 private:
  // Draws what depends on no later decision than the one at `position`, and was not drawn before it.
  void draw_nodes(int position, Assignment& values, Random& random, double& total) const {
    for (int index = 0; index < diagram_.size(); ++index) {
      const Node& node = diagram_.nodes[index];
      if (last_decision_[index] != position || node.is_decision() || node.hypothesis) continue;
      values[index] = 0;
      const double* row = node.table.cells() + node.table.offset(values);
      if (node.is_utility()) total += *row;
      if (node.is_chance()) values[index] = draw_from(row, node.values.size(), random);
    }
  }

  size_t play_stage(const Rollback& policy, Assignment& values, Random& random, double& total) const {
    int drawn_to = -1;
    const auto draw_before = [&](int position) {
      for (; drawn_to < position; ++drawn_to) draw_nodes(drawn_to, values, random, total);
    };
    int index = 0;
    while (tree_.branches[index].node != kUnset) {
      const StageTree::Branch& branch = tree_.branches[index];
      if (branch.decision) {
        index = policy.choice[index];
        values[branch.node] = tree_.branches[index].value;
        continue;
      }
      draw_before(diagram_.nodes[branch.node].known_from);
      const auto is_drawn = [&](int child) { return tree_.branches[child].value == values[branch.node]; };
      index = *std::find_if(branch.children.begin(), branch.children.end() - 1, is_drawn);
    }
    draw_before(diagram_.decision_count());
    return tree_.leaves[index].signal;
  }

  const Diagram& diagram_;
  const StageTree& tree_;
  const Plan* plan_;
  std::vector<int> last_decision_;
};

}  // namespace

Simulation simulate(const Diagram& diagram, const Belief& belief, const Belief& truth, size_t runs, uint64_t seed,
                    PlanOptions options) {
  if (static_cast<double>(runs) * static_cast<double>(options.stages + 8 * belief.worlds()) >
      static_cast<double>(options.limits.states)) {
    throw LimitError(fmt::format("{} runs of {} stages pass the limit of {} states. Ask for fewer, or raise {}.", runs,
                                 options.stages, options.limits.states, spelled("max-states")));
  }
  const StageTree tree(diagram, belief);
  options.keep_all = true;
  std::optional<Plan> plan;
  if (options.look_ahead) plan.emplace(tree, belief, options);
  const Player player(diagram, tree, plan ? &*plan : nullptr);
  std::vector<RunResult> results(runs);
  parallel_for(runs, options.threads, [&](size_t run, int) {
    results[run] = player.play(belief, truth, options.stages, Random(seed).branch(run));
  });
  Simulation simulation;
  simulation.mean_final_belief.resize(belief.worlds());
  const auto count = static_cast<double>(runs);
  for (const RunResult& run : results) {
    simulation.mean_total += run.total / count;
    for (size_t world = 0; world < belief.worlds(); ++world)
      simulation.mean_final_belief[world] += run.final_belief[world] / count;
    if (run.stages_to_change) simulation.stages_to_change.push_back(*run.stages_to_change);
  }
  double squares = 0;
  for (const RunResult& run : results) squares += std::pow(run.total - simulation.mean_total, 2);
  simulation.standard_error = runs > 1 ? std::sqrt(squares / (count - 1) / count) : 0;
  std::sort(simulation.stages_to_change.begin(), simulation.stages_to_change.end());
  return simulation;
}

}  // namespace sortal::decide
