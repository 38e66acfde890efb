#include "engine/decide/diagram/policy_tree.h"

#include "engine/decide/diagram/elimination.h"

namespace sortal::decide {

PolicyTree::PolicyTree(const Diagram& diagram, const Solution& solution, size_t max_steps) {
  std::vector<const DecisionRule*> rules(diagram.nodes.size());
  std::vector<bool> looked_at(diagram.nodes.size());
  for (const DecisionRule& rule : solution.rules) {
    rules[rule.decision.node] = &rule;
    for (const Axis& axis : rule.situation) looked_at[axis.node] = axis.size > 1;
  }
  steps.emplace_back().known = solution.evidence;
  size_t level = 0;    // Where the last one starts.
  size_t decided = 1;  // Where the last level of decisions ends.
  for (const int node : diagram.known_before(diagram.decision_count())) {
    if (!rules[node] && !looked_at[node]) continue;
    const size_t end = steps.size();
    for (size_t from = level; from < end && steps.size() <= max_steps; ++from) {
      Step step{node, kUnset, 1, {}, steps[from].known, {}};
      std::vector<double> chances(diagram.axis(node).size);
      if (rules[node]) {
        step.option_values = rules[node]->option_values(step.known);
        chances[best_option(step.option_values)] = 1;
      } else {
        chances = posterior(diagram, node, step.known);
      }
      for (size_t value = 0; value < chances.size(); ++value) {
        if (!(chances[value] > 0)) continue;
        step.known[node] = step.value = static_cast<int>(value);
        step.probability = chances[value];
        steps[from].next.push_back(steps.size());
        steps.push_back(step);
      }
    }
    if (steps.size() > max_steps) {
      steps.resize(decided);
      for (Step& step : steps) std::erase_if(step.next, [&](size_t next) { return next >= decided; });
      complete = false;
      return;
    }
    level = end;
    if (rules[node]) decided = steps.size();
  }
}

}  // namespace sortal::decide
