#include "engine/decide/diagram/elimination.h"

#include <fmt/core.h>

#include "kernels/base/option_spelling.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <set>

namespace sortal::decide {
namespace {

// 0 for what cannot occur, so that the utility there is 0 and not NaN.
Factor reciprocal(const Factor& factor) {
  if (!factor.cells()) return factor;
  std::vector<double> cells(factor.cells(), factor.cells() + factor.size());
  for (double& cell : cells) cell = cell > 1e-290 ? 1 / cell : 0;
  return {factor.axes(), std::move(cells)};
}

std::vector<int> nodes_last_first(const Factor& factor) {
  std::vector<int> nodes;
  nodes.reserve(factor.axes().size());
  for (const Axis& axis : factor.axes()) nodes.push_back(axis.node);
  std::sort(nodes.rbegin(), nodes.rend());
  return nodes;
}

}  // namespace

void Elimination::add(Entry entry) {
  for (const Axis& axis : entry.factor.axes()) holders_[axis.node].push_back(added_);
  entries_.emplace_hint(entries_.end(), added_++, std::move(entry));
}

void Elimination::add_utility(Factor factor) {
  const auto [place, is_new] = utilities_.emplace(nodes_last_first(factor), added_);
  if (is_new) return add({std::move(factor), 0});
  Factor& earlier = entries_.at(place->second).factor;
  earlier = combine(max_of_sums, {earlier, std::move(factor)}, earlier.axes());
}

std::vector<Elimination::Entry> Elimination::take(int node) {
  std::vector<Entry> taken;
  const auto held = holders_.extract(node);
  if (!held) return taken;
  for (const int index : held.mapped()) {
    const Entry& entry = taken.emplace_back(std::move(entries_.extract(index).mapped()));
    if (entry.distributions == 0) utilities_.erase(nodes_last_first(entry.factor));
    for (const Axis& axis : entry.factor.axes()) {
      if (axis.node != node) std::erase(holders_.at(axis.node), index);
    }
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
  for (const int index : holders_.at(node)) factors.push_back(entries_.at(index).factor);
  return cell_count(axes_of(factors, node));
}

void Elimination::sum_out(std::vector<int> nodes) {
  constexpr size_t kManyHolders = 64;
  std::erase_if(nodes, [&](int node) { return !holders_.contains(node); });
  using Rank = std::pair<double, int>;  // The cost, and minus the place in `nodes`: of equals, the last goes first.
  std::set<Rank> queue;
  std::unordered_map<int, Rank> ranks;
  for (int place = 0; place < static_cast<int>(nodes.size()); ++place)
    queue.insert(ranks[nodes[place]] = {nodes.size() == 1 ? 0 : cost(nodes[place]), -place});
  while (!queue.empty()) {
    const int node = nodes[-queue.extract(queue.begin()).value().second];
    ranks.erase(node);
    for (const Axis& axis : sum_out(node)) {
      const auto rank = ranks.find(axis.node);
      // A hub would be costed again after each of its many neighbours, and stays dear until most are gone.
      if (rank == ranks.end() || holders_.at(axis.node).size() >= kManyHolders) continue;
      queue.erase(rank->second);
      rank->second.first = cost(axis.node);
      queue.insert(rank->second);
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
  std::vector<Factor> utilities;
  for (Entry& entry : take(decision.node)) {
    // The probability of the past does not depend on the decision, so any option will do for it.
    if (entry.distributions > 0) {
      add({entry.factor.slice(decision.node, 0), entry.distributions});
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
  if (const auto constant = utilities_.find({}); constant != utilities_.end())
    found.push_back(entries_.at(constant->second).factor);
  for (const Axis& axis : axes) {
    for (auto at = utilities_.lower_bound({axis.node}); at != utilities_.end() && at->first[0] == axis.node; ++at) {
      if (const Factor& utility = entries_.at(at->second).factor; utility.within(axes)) found.push_back(utility);
    }
  }
  return found;
}

double Elimination::constant_utility() const {
  const std::vector<Factor> constant = utilities_within({});
  return constant.empty() ? 0 : *constant[0].cells();
}

Factor Elimination::joint(const Axes& axes) {
  std::set<int> others;
  for (const auto& [node, held] : holders_) others.insert(node);
  for (const Axis& axis : axes) others.erase(axis.node);
  sum_out(std::vector(others.begin(), others.end()));
  return combine(sum_of_products, probabilities(), axes);
}

std::vector<Factor> Elimination::probabilities() const {
  std::vector<Factor> factors;
  for (const auto& [index, entry] : entries_) {
    if (entry.distributions > 0) factors.push_back(entry.factor);
  }
  return factors;
}

Factor uniform_factor(const Axis& axis) {
  return {{axis}, std::vector<double>(axis.size, 1 / static_cast<double>(axis.size))};
}

namespace {

// The product of the tables of these nodes, which rise, as a table over `kept`.
Factor weigh_tables(const Diagram& diagram, const std::vector<int>& tables, const std::vector<int>& kept,
                    const Assignment& evidence, const std::vector<Factor>& weights = {}) {
  Elimination pool(diagram);
  for (const int node : kept) {
    if (evidence[node] == kUnset) continue;
    std::vector<double> indicator(diagram.axis(node).size);
    indicator[evidence[node]] = 1;
    pool.add_probability({{diagram.axis(node)}, std::move(indicator)});
  }
  const auto is_kept = [&](int node) { return std::count(kept.begin(), kept.end(), node) > 0; };
  const auto add = [&](const Factor& whole) {
    Factor table = whole;
    for (const Axis& axis : whole.axes()) {
      if (evidence[axis.node] != kUnset && !is_kept(axis.node)) table = table.slice(axis.node, evidence[axis.node]);
    }
    pool.add_probability(std::move(table));
  };
  for (const int node : tables) {
    if (!diagram.nodes[node].is_decision()) {
      add(diagram.nodes[node].table);
    } else if (evidence[node] == kUnset && !is_kept(node)) {
      add(uniform_factor(diagram.axis(node)));
    }
  }
  std::ranges::for_each(weights, add);
  return pool.joint(diagram.axes(kept));
}

}  // namespace

Factor marginal(const Diagram& diagram, const std::vector<int>& nodes, const Assignment& evidence, int utility) {
  std::vector<int> targets = nodes;
  for (int node = 0; node < diagram.size(); ++node) {
    if (evidence[node] != kUnset || node == utility) targets.push_back(node);
  }
  const std::vector<bool> needed = diagram.ancestors(targets);
  std::vector<int> tables;
  for (int node = 0; node < diagram.size(); ++node) {
    if (needed[node]) tables.push_back(node);
  }
  return weigh_tables(diagram, tables, nodes, evidence);
}

double probability_of(const Diagram& diagram, const Assignment& evidence) {
  return *marginal(diagram, {}, evidence).cells();
}

std::vector<std::vector<Factor>> likelihoods_ahead(const Diagram& diagram, const Assignment& evidence,
                                                   const std::vector<int>& steps) {
  std::vector<size_t> first_steps(diagram.nodes.size(), steps.size());  // For each node: the first that depends on it.
  for (size_t step = 0; step < steps.size(); ++step) first_steps[steps[step]] = step;
  std::vector<bool> bears(diagram.nodes.size());  // Whether the evidence depends on it.
  std::vector<std::vector<int>> by_step(steps.size() + 1);
  for (int node = diagram.size() - 1; node >= 0; --node) {
    if (evidence[node] != kUnset) bears[node] = true;
    if (bears[node]) by_step[first_steps[node]].push_back(node);
    for (const int parent : diagram.nodes[node].parents) {
      first_steps[parent] = std::min(first_steps[parent], first_steps[node]);
      if (bears[node]) bears[parent] = true;
    }
  }
  Elimination pool(diagram);
  std::vector<std::vector<Factor>> likelihoods(steps.size());
  for (size_t step = steps.size(); step > 0; --step) {
    for (const int node : by_step[step]) {
      const Node& own = diagram.nodes[node];
      pool.add_probability((own.is_decision() ? uniform_factor(diagram.axis(node)) : own.table).slice(evidence));
    }
    pool.sum_out(by_step[step]);
    likelihoods[step - 1] = pool.probabilities();
  }
  return likelihoods;
}

Posteriors::Posteriors(const Diagram& diagram, const Assignment& evidence)
    : diagram_(diagram), needed_(diagram.nodes.size()), children_(diagram.nodes.size()) {
  for (int node = 0; node < diagram.size(); ++node) {
    if (evidence[node] != kUnset) need(node);
  }
}

void Posteriors::need(int target) {
  for (std::vector<int> pending{target}; !pending.empty();) {
    const int node = pending.back();
    pending.pop_back();
    if (needed_[node]) continue;
    needed_[node] = true;
    for (const int parent : diagram_.nodes[node].parents) children_[pending.emplace_back(parent)].push_back(node);
  }
}

// Only the tables that unknown nodes join to the target count. The others only scale its distribution.
std::vector<double> Posteriors::of(int target, const Assignment& evidence, std::vector<Factor> likelihoods) {
  need(target);
  const auto is_open = [&](int node) { return node == target || evidence[node] == kUnset; };
  std::set<int> joined;
  std::vector<int> pending{target};
  const auto is_open_axis = [&](const Axis& axis) { return is_open(axis.node); };
  std::erase_if(likelihoods, [&](const Factor& factor) { return std::ranges::none_of(factor.axes(), is_open_axis); });
  for (const Axis& axis : axes_of(likelihoods)) {
    if (is_open(axis.node)) pending.push_back(axis.node);
  }
  while (!pending.empty()) {
    const int node = pending.back();
    pending.pop_back();
    if (!joined.insert(node).second) continue;
    std::ranges::copy_if(diagram_.nodes[node].parents, std::back_inserter(pending), is_open);
    if (is_open(node)) pending.insert(pending.end(), children_[node].begin(), children_[node].end());
  }
  const Factor joint = weigh_tables(diagram_, {joined.begin(), joined.end()}, {target}, evidence, likelihoods);
  std::vector<double> probabilities(joint.cells(), joint.cells() + joint.size());
  const double total = std::accumulate(probabilities.begin(), probabilities.end(), 0.0);
  for (double& probability : probabilities) probability /= total;
  return probabilities;
}

}  // namespace sortal::decide
