#include "engine/decide/diagram/elimination.h"

#include <fmt/core.h>

#include "engine/system/option_spelling.h"

#include <algorithm>
#include <numeric>

namespace sortal::decide {
namespace {

// 0 for what cannot occur, so that the utility there is 0 and not NaN.
Factor reciprocal(const Factor& factor) {
  if (!factor.cells()) return factor;
  std::vector<double> cells(factor.cells(), factor.cells() + factor.size());
  for (double& cell : cells) cell = cell > 1e-290 ? 1 / cell : 0;
  return {factor.axes(), std::move(cells)};
}

}  // namespace

void Elimination::add(Entry entry) {
  for (const Axis& axis : entry.factor.axes()) holders_[axis.node].push_back(static_cast<int>(entries_.size()));
  entries_.push_back(std::move(entry));
}

std::vector<Elimination::Entry> Elimination::take(int node) {
  std::vector<Entry> taken;
  for (const int index : std::exchange(holders_[node], {})) {
    for (const Axis& axis : entries_[index].factor.axes()) std::erase(holders_[axis.node], index);
    taken.push_back(std::exchange(entries_[index], {{}, 0, false}));
  }
  return taken;
}

Factor Elimination::combine(Factor (*sweep)(const std::vector<Factor>&, const Axes&),
                            const std::vector<Factor>& factors, const Axes& kept) {
  if (cell_count(kept) > static_cast<double>(max_cells_)) {
    throw LimitError(
        fmt::format("the diagram needs a table of {:.6g} cells, over {} nodes; the limit is {}. Let fewer nodes be "
                    "seen or depend on each other, or raise {}.",
                    cell_count(kept), kept.size(), max_cells_, spelled("max-cells")));
  }
  work_ += cell_count(axes_of(factors));
  return rehearsal_ ? Factor(kept, {}) : sweep(factors, kept);
}

double Elimination::cost(int node) const {
  std::vector<Factor> factors;
  for (const int index : holders_[node]) factors.push_back(entries_[index].factor);
  return cell_count(axes_of(factors, node));
}

void Elimination::sum_out(std::vector<int> nodes) {
  std::erase_if(nodes, [&](int node) { return holders_[node].empty(); });
  if (nodes.empty()) return;
  constexpr double kStale = -1;
  constexpr size_t kManyHolders = 64;
  std::vector<double> costs(holders_.size(), kStale);
  while (!nodes.empty()) {
    for (const int node : nodes) {
      if (costs[node] == kStale) costs[node] = nodes.size() == 1 ? 0 : cost(node);
    }
    const auto cheapest =
        std::min_element(nodes.rbegin(), nodes.rend(), [&](int a, int b) { return costs[a] < costs[b]; });
    const int node = *cheapest;
    nodes.erase(std::next(cheapest).base());
    // A hub would be costed again after each of its many neighbours, and stays dear until most are gone.
    for (const Axis& axis : sum_out(node)) {
      if (holders_[axis.node].size() < kManyHolders) costs[axis.node] = kStale;
    }
  }
}

// Adds each utility to one that has all its axes, if there is one, so that they take one sweep.
std::vector<Factor> Elimination::merge_nested(std::vector<Factor> utilities) {
  std::stable_sort(utilities.begin(), utilities.end(),
                   [](const Factor& a, const Factor& b) { return a.axes().size() > b.axes().size(); });
  std::vector<std::vector<Factor>> groups;
  for (Factor& utility : utilities) {
    auto group = std::find_if(groups.begin(), groups.end(), [&](const auto& g) { return utility.within(g[0].axes()); });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(std::move(utility));
  }
  std::vector<Factor> merged;
  merged.reserve(groups.size());
  for (const auto& group : groups)
    merged.push_back(group.size() == 1 ? group[0] : combine(max_of_sums, group, group[0].axes()));
  return merged;
}

// Returns the axes of the node's neighbours.
Axes Elimination::sum_out(int node) {
  std::vector<Factor> weights;
  std::vector<Factor> utilities;
  std::vector<Factor> all;
  int distributions = -1;
  for (const Entry& entry : take(node)) {
    (entry.distributions > 0 ? weights : utilities).push_back(entry.factor);
    all.push_back(entry.factor);
    distributions += entry.distributions;
  }
  if (distributions > 0) {
    const Factor total = combine(sum_of_products, weights, axes_of(weights, node));
    if (!utilities.empty()) weights.push_back(reciprocal(total));
    add({total, distributions});
  }
  for (Factor& utility : merge_nested(std::move(utilities))) {
    weights.push_back(std::move(utility));
    add_utility(combine(sum_of_products, weights, axes_of(weights, node)));
    weights.pop_back();
  }
  return axes_of(all, node);
}

std::vector<Factor> Elimination::maximise(const Axis& decision) {
  Assignment first_option(holders_.size(), kUnset);
  first_option[decision.node] = 0;
  std::vector<Factor> utilities;
  for (Entry& entry : take(decision.node)) {
    // The probability of the past does not depend on the decision, so any option will do for it.
    if (entry.distributions > 0) {
      add({entry.factor.slice(first_option), entry.distributions});
    } else {
      utilities.push_back(std::move(entry.factor));
    }
  }
  const Axes situation = axes_of(utilities, decision.node);
  std::vector<Factor> terms = utilities_within(situation);
  if (!utilities.empty()) add_utility(combine(max_of_sums, utilities, situation));
  terms.insert(terms.end(), utilities.begin(), utilities.end());
  return terms;
}

std::vector<Factor> Elimination::utilities_within(const Axes& axes) const {
  std::vector<Factor> found;
  for (const Entry& entry : entries_) {
    if (entry.live && entry.distributions == 0 && entry.factor.within(axes)) found.push_back(entry.factor);
  }
  return found;
}

Factor Elimination::joint(const Axes& axes) {
  std::vector<int> others(holders_.size());
  std::iota(others.begin(), others.end(), 0);
  for (const Axis& axis : axes) others[axis.node] = kUnset;
  std::erase(others, kUnset);
  sum_out(std::move(others));
  std::vector<Factor> factors;
  for (const Entry& entry : entries_) {
    if (entry.live && entry.distributions > 0) factors.push_back(entry.factor);
  }
  return combine(sum_of_products, factors, axes);
}

Factor uniform_factor(const Axis& axis) {
  return {{axis}, std::vector<double>(axis.size, 1 / static_cast<double>(axis.size))};
}

Factor marginal(const Diagram& diagram, const std::vector<int>& nodes, const Assignment& evidence, int utility) {
  Elimination pool(diagram);
  Assignment fixed = evidence;
  std::vector<int> targets = nodes;
  for (int node = 0; node < diagram.size(); ++node) {
    if (evidence[node] != kUnset || node == utility) targets.push_back(node);
  }
  for (const int node : nodes) {
    if (std::exchange(fixed[node], kUnset) == kUnset) continue;
    std::vector<double> indicator(diagram.axis(node).size);
    indicator[evidence[node]] = 1;
    pool.add_probability({{diagram.axis(node)}, std::move(indicator)});
  }
  const std::vector<bool> needed = diagram.ancestors(targets);
  for (int node = 0; node < diagram.size(); ++node) {
    if (!needed[node]) continue;
    if (!diagram.nodes[node].is_decision()) {
      pool.add_probability(diagram.nodes[node].table.slice(fixed));
    } else if (std::find(targets.begin(), targets.end(), node) == targets.end()) {
      pool.add_probability(uniform_factor(diagram.axis(node)));
    }
  }
  return pool.joint(diagram.axes(nodes));
}

double probability_of(const Diagram& diagram, const Assignment& evidence) {
  return *marginal(diagram, {}, evidence).cells();
}

std::vector<double> posterior(const Diagram& diagram, int node, const Assignment& evidence) {
  const Factor joint = marginal(diagram, {node}, evidence);
  std::vector<double> probabilities(joint.cells(), joint.cells() + joint.size());
  const double total = std::accumulate(probabilities.begin(), probabilities.end(), 0.0);
  for (double& probability : probabilities) probability /= total;
  return probabilities;
}

}  // namespace sortal::decide
