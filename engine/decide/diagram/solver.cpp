#include "engine/decide/diagram/solver.h"

#include <algorithm>
#include <cmath>

#include "engine/decide/diagram/elimination.h"
#include "engine/decide/diagram/relevance.h"

namespace sortal::decide {
namespace {

std::vector<bool> nodes_that_matter(const Diagram& diagram, const Assignment& evidence) {
  std::vector<int> targets;
  for (int node = 0; node < diagram.size(); ++node) {
    if (diagram.nodes[node].is_utility() || evidence[node] != kUnset) targets.push_back(node);
  }
  std::vector<bool> matters = diagram.ancestors(targets);
  bool in_doubt = false;
  for (int node = 0; node < diagram.size(); ++node) {
    in_doubt |=
        !matters[node] && diagram.nodes[node].is_chance() && diagram.nodes[node].known_from < diagram.decision_count();
  }
  if (!in_doubt) return matters;
  for (const std::vector<int>& requisite : requisite_observations(diagram, evidence)) {
    targets.insert(targets.end(), requisite.begin(), requisite.end());
  }
  return diagram.ancestors(targets);
}

DecisionRule make_rule(const Diagram& diagram, int decision, std::vector<Factor> terms) {
  Axes situation = axes_of(terms, decision);
  const auto time = [&](const Axis& axis) {
    return std::pair(diagram.nodes[axis.node].known_from, diagram.nodes[axis.node].is_chance());
  };
  std::stable_sort(situation.begin(), situation.end(), [&](const Axis& a, const Axis& b) { return time(a) < time(b); });
  return {diagram.axis(decision), std::move(situation), std::move(terms)};
}

Solution eliminate(const Diagram& diagram, const Assignment& evidence, const std::vector<bool>& matters,
                   bool rehearsal) {
  Elimination pool(diagram, rehearsal);
  std::vector<std::vector<int>> seen_before(diagram.decisions.size() + 1);
  for (int index = 0; index < diagram.size(); ++index) {
    const Node& node = diagram.nodes[index];
    if (node.is_utility()) pool.add_utility(node.table.slice(evidence));
    if (!node.is_chance() || !matters[index]) continue;
    pool.add_probability(node.table.slice(evidence));
    seen_before[std::min(node.known_from, diagram.decision_count())].push_back(index);
  }
  Solution solution;
  pool.sum_out(seen_before.back());
  for (int position = diagram.decision_count() - 1; position >= 0; --position) {
    const int decision = diagram.decisions[position];
    if (evidence[decision] == kUnset) {
      solution.rules.push_back(make_rule(diagram, decision, pool.maximise(diagram.axis(decision))));
    }
    pool.sum_out(seen_before[position]);
  }
  std::reverse(solution.rules.begin(), solution.rules.end());
  solution.work = pool.work();
  if (rehearsal) return solution;
  solution.expected_utility = pool.constant_utility();
  solution.evidence = evidence;
  solution.used = matters;
  return solution;
}

}  // namespace

int best_option(std::span<const double> values, double tolerance) {
  const double enough = *std::max_element(values.begin(), values.end()) - tolerance;
  int option = 0;
  while (values[option] < enough) ++option;
  return option;
}

double utility_bound(const Diagram& diagram) {
  double bound = 0;
  for (const Node& node : diagram.nodes) {
    if (!node.is_utility()) continue;
    const auto [least, most] = std::minmax_element(node.table.cells(), node.table.cells() + node.table.size());
    bound += std::max(-*least, *most);
  }
  return bound;
}

double rounding_of(const Diagram& diagram) {
  return kTie * (diagram.decision_count() + 1) + 1e-13 * utility_bound(diagram);
}

std::vector<double> DecisionRule::option_values(const Assignment& assignment) const {
  std::vector<double> values(decision.size);
  for (const Factor& term : terms) {
    for (size_t option = 0; option < values.size(); ++option)
      values[option] += term.slice(decision.node, static_cast<int>(option)).at(assignment);
  }
  return values;
}

Solution solve(const Diagram& diagram, const Assignment& evidence) {
  const std::vector<bool> matters = nodes_that_matter(diagram, evidence);
  double worlds = 1;
  for (const Node& node : diagram.nodes) worlds *= static_cast<double>(std::max<size_t>(node.values.size(), 1));
  if (worlds > static_cast<double>(diagram.max_cells)) eliminate(diagram, evidence, matters, true);
  Solution solution = eliminate(diagram, evidence, matters, false);
  if (!std::isfinite(solution.expected_utility)) throw Fault("the utilities overflow. Give them in larger units.");
  return solution;
}

Assignment evidence_before(const Diagram& diagram, Assignment evidence, int position) {
  const std::vector<int> last = diagram.last_decisions();
  for (int node = 0; node < diagram.size(); ++node) {
    if (last[node] >= position) evidence[node] = kUnset;
  }
  return evidence;
}

std::vector<double> option_values(const Diagram& diagram, int decision, const Assignment& evidence) {
  Assignment known = evidence_before(diagram, evidence, diagram.position_of(decision));
  std::vector<double> values(diagram.axis(decision).size);
  for (size_t option = 0; option < values.size(); ++option) {
    known[decision] = static_cast<int>(option);
    values[option] = solve(diagram, known).expected_utility;
  }
  return values;
}

int decisions_behind(const Diagram& diagram, const Assignment& evidence) {
  const std::vector<int> last = diagram.last_decisions();
  int count = 0;
  for (int node = 0; node < diagram.size(); ++node) {
    if (evidence[node] != kUnset) count = std::max(count, last[node] + 1);
  }
  return count;
}

}  // namespace sortal::decide
