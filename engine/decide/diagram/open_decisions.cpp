#include "engine/decide/diagram/open_decisions.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/decide/diagram/elimination.h"
#include "engine/decide/diagram/solver.h"

namespace sortal::decide {
namespace {

// For a filter that goes forwards through some decisions: the tables that each is the first to need, and the nodes that
// no later one needs.
struct FilterStep {
  std::vector<int> added;
  std::vector<int> finished;
};

std::vector<FilterStep> plan_filter(const Diagram& diagram, const Solution& solution, int first, int end) {
  std::vector<FilterStep> steps(end - first);
  std::vector<int> last_use(diagram.nodes.size(), kUnset);
  std::vector<int> pending;
  for (int node = 0; node < diagram.size(); ++node) {
    if (solution.evidence[node] != kUnset) pending.push_back(node);
  }
  for (int step = 0; step < end - first; ++step) {
    for (const Axis& axis : solution.rule_at(diagram, first + step).situation) pending.push_back(axis.node);
    while (!pending.empty()) {
      const int node = pending.back();
      pending.pop_back();
      if (diagram.nodes[node].is_decision() || std::exchange(last_use[node], step) != kUnset) continue;
      steps[step].added.push_back(node);
      pending.insert(pending.end(), diagram.nodes[node].parents.begin(), diagram.nodes[node].parents.end());
    }
  }
  for (int node = 0; node < diagram.size(); ++node) {
    if (last_use[node] != kUnset) steps[last_use[node]].finished.push_back(node);
  }
  return steps;
}

// Over what is unknown in the rule's situation, whose distribution the filter has. `known` is left as it was.
std::vector<double> mean_option_values(const DecisionRule& rule, Elimination filter, Assignment& known) {
  Axes unknown = rule.situation;
  std::erase_if(unknown, [&](const Axis& axis) { return known[axis.node] != kUnset; });
  const Factor chances = filter.joint(unknown);
  const double total = std::accumulate(chances.cells(), chances.cells() + chances.size(), 0.0);
  std::vector<double> means(rule.decision.size);
  for (const Axis& axis : unknown) known[axis.node] = 0;
  do {
    const double chance = chances.at(known);
    if (!(chance > 0)) continue;
    const std::vector<double> values = rule.option_values(known);
    for (size_t option = 0; option < means.size(); ++option) means[option] += chance / total * values[option];
  } while (next_combination(unknown, known));
  for (const Axis& axis : unknown) known[axis.node] = kUnset;
  return means;
}

// While no fact comes between the decisions, one solution has the rules for them all.
void take_best_options(const Diagram& diagram, Assignment& evidence, int first, int end) {
  Assignment known = evidence_before(diagram, evidence, first);
  const Solution solution = solve(diagram, known);
  Elimination filter(diagram);
  int position = first;
  for (const FilterStep& step : plan_filter(diagram, solution, first, end)) {
    for (const int node : step.added) filter.add_probability(diagram.nodes[node].table.slice(known));
    const int decision = diagram.decisions[position];
    if (evidence[decision] == kUnset) {
      evidence[decision] = best_option(mean_option_values(solution.rule_at(diagram, position), filter, known));
    }
    known[decision] = evidence[decision];
    filter.sum_out(step.finished);
    ++position;
  }
}

// This takes several passes over the diagram.
void take_best_possible_option(const Diagram& diagram, Assignment& evidence, int decision) {
  std::vector<double> values = option_values(diagram, decision, evidence);
  for (size_t option = 0; option < values.size(); ++option) {
    evidence[decision] = static_cast<int>(option);
    if (probability_of(diagram, evidence) == 0) values[option] = -HUGE_VAL;
  }
  evidence[decision] = best_option(values);
}

}  // namespace

std::vector<int> facts_before(const Diagram& diagram, const Assignment& evidence) {
  std::vector<int> facts(diagram.decisions.size() + 1);
  const std::vector<int> last = diagram.last_decisions();
  for (int node = 0; node < diagram.size(); ++node) {
    if (evidence[node] != kUnset && diagram.nodes[node].is_chance()) ++facts[last[node] + 1];
  }
  std::partial_sum(facts.begin(), facts.end(), facts.begin());
  return facts;
}

Assignment complete_decisions(const Diagram& diagram, Assignment evidence, int position) {
  const std::vector<int> facts = facts_before(diagram, evidence);
  for (int first = 0, end = 1; first < position; first = end++) {
    if (evidence[diagram.decisions[first]] != kUnset) continue;
    while (end < position && facts[end] == facts[first]) ++end;
    Assignment best = evidence;
    take_best_options(diagram, best, first, end);
    if (probability_of(diagram, best) > 0) {
      evidence = std::move(best);
      continue;
    }
    for (const int decision : std::span(diagram.decisions).subspan(first, end - first)) {
      if (evidence[decision] == kUnset) take_best_possible_option(diagram, evidence, decision);
    }
  }
  return evidence;
}

}  // namespace sortal::decide
