#include "engine/decide/diagram/policy.h"

#include <algorithm>

#include "engine/decide/diagram/elimination.h"
#include "engine/decide/diagram/strategy.h"

namespace sortal::decide {
namespace {

// Most combinations of values may be impossible, so a table this many times the limit is still worth a look.
constexpr double kSparseness = 32;

// The nodes that the first `count` rules depend on, each after its parents and each decision after its situation.
std::vector<int> forward_order(const Diagram& diagram, const Solution& solution, size_t count,
                               std::vector<std::vector<int>>& parents) {
  std::vector<int> decisions;
  for (const Node& node : diagram.nodes) parents.push_back(node.parents);
  for (size_t position = 0; position < count; ++position) {
    const DecisionRule& rule = solution.rules[position];
    for (const Axis& axis : rule.situation) parents[rule.decision.node].push_back(axis.node);
    decisions.push_back(rule.decision.node);
  }
  return parents_first_of(parents, decisions);
}

// The distribution of each rule's situation, in one pass forward in time, under the best policy or a random one.
std::vector<Factor> situation_probabilities(const Diagram& diagram, const Solution& solution, size_t count, bool best) {
  std::vector<std::vector<int>> parents;
  const std::vector<int> order = forward_order(diagram, solution, count, parents);
  std::vector<int> children_to_come(diagram.nodes.size());
  for (const int node : order) {
    for (const int parent : parents[node]) ++children_to_come[parent];
  }
  std::vector<Factor> probabilities;
  Elimination pool(diagram);
  for (const int node : order) {
    if (diagram.nodes[node].is_decision()) {
      const DecisionRule& rule = solution.rules[diagram.position_of(node)];
      probabilities.push_back(Elimination(pool).joint(rule.situation));
      if (probabilities.size() == count) break;
      if (children_to_come[node] > 0)
        pool.add_probability(best ? choice_table(diagram, rule) : uniform_factor(rule.decision));
    } else {
      pool.add_probability(diagram.nodes[node].table);
    }
    std::vector<int> finished;
    for (const int parent : parents[node]) {
      if (--children_to_come[parent] == 0) finished.push_back(parent);
    }
    pool.sum_out(std::move(finished));
  }
  return probabilities;
}

// The assignment holds zeros, and is left so.
void list_situations(const DecisionRule& rule, const Factor& possible, const Factor& followed, size_t max_situations,
                     Assignment& assignment, DecisionPolicy& policy) {
  const auto fits = [&](const Factor& factor) {
    const auto count = std::count_if(factor.cells(), factor.cells() + factor.size(), [](double p) { return p > 0; });
    return static_cast<size_t>(count) <= max_situations;
  };
  if (!fits(followed)) return;
  policy.listing = fits(possible) ? DecisionPolicy::Listing::kAll : DecisionPolicy::Listing::kOnPolicy;
  const Factor& shown = policy.listing == DecisionPolicy::Listing::kAll ? possible : followed;
  for (size_t cell = 0; cell < shown.size(); ++cell, next_combination(rule.situation, assignment)) {
    if (shown.cells()[cell] == 0) continue;
    Situation& situation = policy.situations.emplace_back();
    for (const int node : policy.looks_at) situation.given.push_back(assignment[node]);
    situation.probability = followed.cells()[cell];
    situation.option_values = rule.option_values(assignment);
    situation.choice = best_option(situation.option_values);
  }
}

std::vector<std::vector<int>> followed_choices(const std::vector<DecisionPolicy>& policies) {
  std::vector<std::vector<int>> choices;
  for (const DecisionPolicy& policy : policies) {
    for (const Situation& situation : policy.situations) {
      if (situation.probability > 0) choices.emplace_back(situation.given).push_back(situation.choice);
    }
  }
  return choices;
}

}  // namespace

std::vector<DecisionPolicy> list_policy(const Diagram& diagram, const Solution& solution, size_t max_situations) {
  std::vector<DecisionPolicy> policies;
  size_t count = 0;
  for (const DecisionRule& rule : solution.rules) {
    DecisionPolicy& policy = policies.emplace_back();
    policy.decision = rule.decision.node;
    for (const Axis& axis : rule.situation) policy.looks_at.push_back(axis.node);
    policy.combinations = cell_count(rule.situation);
    if (policy.combinations <= kSparseness * static_cast<double>(max_situations)) count = policies.size();
  }
  try {
    const std::vector<Factor> possible = situation_probabilities(diagram, solution, count, false);
    const std::vector<Factor> followed = situation_probabilities(diagram, solution, count, true);
    Assignment zeros(diagram.nodes.size());
    for (size_t i = 0; i < count; ++i) {
      list_situations(solution.rules[i], possible[i], followed[i], max_situations, zeros, policies[i]);
    }
  } catch (const LimitError&) {
    return policies;  // Each says that it is not listed.
  }
  return policies;
}

bool same_choices(const std::vector<DecisionPolicy>& left, const std::vector<DecisionPolicy>& right) {
  return followed_choices(left) == followed_choices(right);
}

}  // namespace sortal::decide
