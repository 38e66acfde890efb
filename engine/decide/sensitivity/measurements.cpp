#include "engine/decide/sensitivity/measurements.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "engine/decide/diagram/elimination.h"
#include "engine/decide/diagram/strategy.h"

namespace sortal::decide {
namespace {

// The nodes through which the decision acts without changing what is at stake.
std::vector<bool> apparatus_of(const Diagram& diagram, int decision) {
  std::vector<int> valued_parents;
  for (const Node& node : diagram.nodes) {
    if (node.is_utility()) valued_parents.insert(valued_parents.end(), node.parents.begin(), node.parents.end());
  }
  const std::vector<bool> at_stake = diagram.ancestors(valued_parents);
  std::vector<bool> apparatus(diagram.nodes.size());
  apparatus[decision] = true;
  for (int node = decision + 1; node < diagram.size(); ++node) {
    const std::vector<int>& parents = diagram.nodes[node].parents;
    apparatus[node] = diagram.nodes[node].is_chance() && !at_stake[node] &&
                      std::any_of(parents.begin(), parents.end(), [&](int parent) { return apparatus[parent]; });
  }
  return apparatus;
}

// What the apparatus reads on its way to this result, and is not known beforehand. Of very many, the nearest.
std::vector<int> inputs_of(const Diagram& diagram, const std::vector<bool>& apparatus, int result, int position) {
  constexpr double kMostCombinations = 4096;
  std::vector<bool> leads(diagram.nodes.size());
  leads[result] = true;
  std::vector<int> inputs;
  for (int index = result; index >= 0 && cell_count(diagram.axes(inputs)) < kMostCombinations; --index) {
    const Node& node = diagram.nodes[index];
    if (!leads[index]) continue;
    if (!apparatus[index] && node.is_chance() && node.known_from > position) inputs.push_back(index);
    if (!apparatus[index]) continue;
    for (const int parent : node.parents) leads[parent] = true;
  }
  return inputs;
}

// Whether the last axis of a joint distribution depends on the others.
bool is_informative(const Factor& joint) {
  const size_t width = joint.axes().back().size;
  std::vector<double> first;
  for (const double* row = joint.cells(); row != joint.cells() + joint.size(); row += width) {
    double total = 0;
    for (size_t value = 0; value < width; ++value) total += row[value];
    for (size_t value = 0; value < width && total > 0; ++value) {
      if (first.size() < width) first.push_back(row[value] / total);
      if (std::abs(first[value] - row[value] / total) > 1e-9) return true;
    }
  }
  return false;
}

// How much more the utility gives for one option than for another, if that is always the same.
std::optional<double> fixed_difference(const Factor& utility, int decision, int option, int other, size_t nodes) {
  const Factor left = utility.slice(decision, option);
  const Factor right = utility.slice(decision, other);
  const double difference = *left.cells() - *right.cells();
  Assignment assignment(nodes);
  while (next_combination(left.axes(), assignment)) {
    const double scale = 1 + std::abs(left.at(assignment));
    if (std::abs(left.at(assignment) - right.at(assignment) - difference) > 1e-9 * scale) return std::nullopt;
  }
  return difference;
}

// What the option costs beyond the cheapest that does not measure. If all measure, what its own utilities take.
double cost_of(const Diagram& diagram, int decision, int option, const std::vector<bool>& measures) {
  double own = 0;
  std::vector<double> beyond(measures.size());
  for (const Node& node : diagram.nodes) {
    if (!node.is_utility() || std::count(node.parents.begin(), node.parents.end(), decision) == 0) continue;
    if (node.parents.size() == 1) own -= node.table.cells()[option];
    for (int base = 0; base < static_cast<int>(beyond.size()); ++base)
      beyond[base] += fixed_difference(node.table, decision, base, option, diagram.nodes.size()).value_or(0);
  }
  std::optional<double> cost;
  for (size_t base = 0; base < beyond.size(); ++base) {
    if (!measures[base]) cost = std::max(cost.value_or(beyond[base]), beyond[base]);
  }
  return cost.value_or(own);
}

MeasurementWorth worth_of(Diagram diagram, double optimum, int decision, int option, double cost) {
  const double rounding = rounding_of(diagram);
  const double prohibitive = 2 * utility_bound(diagram) + 1;
  Node fee;
  fee.kind = Node::Kind::kUtility;
  fee.parents = {decision};
  std::vector<double> cells(diagram.axis(decision).size);
  cells[option] = 1;
  const int fee_node = diagram.add(std::move(fee), cells);
  const Factor taken = diagram.nodes[fee_node].table;
  const auto at_price = [&](double price) {
    cells[option] = cost - price;
    diagram.set_table(fee_node, cells);
    return solve(diagram);
  };
  const double without = at_price(cost + prohibitive).expected_utility;
  const auto gain = [&](double with) { return with - without > rounding ? with - without : 0; };
  Solution best = at_price(0);
  MeasurementWorth worth{decision, option, cost, 0, gain(optimum), gain(best.expected_utility)};
  // Raise the price to where the best policy's gain is used up, until no policy has one.
  while (gain(best.expected_utility) > 0) {
    const double use = Strategy(diagram, best).mean(diagram, {taken});
    const double price = worth.gross_worth + gain(best.expected_utility) / use;
    if (!(price > worth.gross_worth && std::isfinite(price))) break;
    best = at_price(worth.gross_worth = price);
  }
  return worth;
}

}  // namespace

MeasuringDecision::MeasuringDecision(const Diagram& diagram, int node)
    : decision(node), measures(diagram.axis(node).size), costs(measures.size()) {
  const auto options = static_cast<int>(measures.size());
  const std::vector<bool> apparatus = apparatus_of(diagram, decision);
  for (const int result : diagram.known_before(diagram.decision_count() - 1)) {
    if (!apparatus[result] || result == decision) continue;
    std::vector<int> nodes = inputs_of(diagram, apparatus, result, diagram.position_of(decision));
    if (nodes.empty()) continue;
    nodes.push_back(result);
    std::vector<int> telling;
    Assignment chosen = diagram.nothing_known();
    for (chosen[decision] = 0; chosen[decision] < options; ++chosen[decision]) {
      if (is_informative(marginal(diagram, nodes, chosen))) telling.push_back(chosen[decision]);
    }
    if (telling.empty()) continue;
    results.push_back(result);
    for (const int option : telling) measures[option] = true;
  }
  for (int option = 0; option < options && !results.empty(); ++option)
    costs[option] = cost_of(diagram, decision, option, measures);
}

std::vector<MeasurementWorth> worths_of_measurements(const Diagram& diagram, double optimum) {
  std::vector<MeasurementWorth> worths;
  for (const int decision : diagram.decisions) {
    const MeasuringDecision measuring(diagram, decision);
    for (int option = 0; option < static_cast<int>(measuring.measures.size()); ++option) {
      if (!measuring.measures[option]) continue;
      worths.push_back(worth_of(diagram, optimum, decision, option, measuring.costs[option]));
    }
  }
  return worths;
}

}  // namespace sortal::decide
