#include "engine/decide/diagram/diagram.h"

#include <algorithm>
#include "engine/decide/wording.h"

namespace sortal::decide {
namespace {

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

}  // namespace

int Node::find_value(const std::string& value) const {
  const auto found = std::find(values.begin(), values.end(), value);
  return found == values.end() ? kUnset : static_cast<int>(found - values.begin());
}

Axes Diagram::axes(const std::vector<int>& some) const {
  Axes result;
  result.reserve(some.size() + 1);
  for (const int node : some) result.push_back(axis(node));
  return result;
}

int Diagram::add(Node node, std::vector<double> cells) {
  nodes.push_back(std::move(node));
  if (!nodes.back().is_decision()) set_table(size() - 1, std::move(cells));
  return size() - 1;
}

void Diagram::set_table(int node, std::vector<double> cells) {
  Axes all = axes(nodes[node].parents);
  if (nodes[node].is_chance()) all.push_back(axis(node));
  nodes[node].table = Factor(std::move(all), std::move(cells));
}

std::vector<int> Diagram::known_before(int position) const {
  std::vector<int> known;
  for (int node = 0; node < size(); ++node) {
    if (nodes[node].known_from <= position) known.push_back(node);
  }
  const auto time = [&](int node) { return std::pair(nodes[node].known_from, nodes[node].is_chance()); };
  std::stable_sort(known.begin(), known.end(), [&](int a, int b) { return time(a) < time(b); });
  return known;
}

std::vector<int> Diagram::hypotheses() const {
  std::vector<int> found;
  for (int node = 0; node < size(); ++node) {
    if (nodes[node].hypothesis) found.push_back(node);
  }
  return found;
}

std::vector<bool> Diagram::ancestors(const std::vector<int>& some) const {
  std::vector<bool> marked(nodes.size());
  for (const int node : some) marked[node] = true;
  for (int node = size() - 1; node >= 0; --node) {
    if (!marked[node]) continue;
    for (const int parent : nodes[node].parents) marked[parent] = true;
  }
  return marked;
}

std::vector<int> Diagram::last_decisions() const {
  std::vector<int> last(nodes.size(), -1);
  for (int node = 0; node < size(); ++node) {
    if (nodes[node].is_decision()) last[node] = position_of(node);
    for (const int parent : nodes[node].parents) last[node] = std::max(last[node], last[parent]);
  }
  return last;
}

std::optional<int> Diagram::find(const std::string& name) const {
  const std::string wanted = without_spaces(name);
  std::vector<std::string> candidates;
  std::optional<int> found;
  for (int node = 0; node < size(); ++node) {
    if (nodes[node].is_utility()) continue;
    if (without_spaces(nodes[node].name) == wanted) return node;
    if (nodes[node].predicate() != wanted) continue;
    candidates.push_back(nodes[node].name);
    found = node;
  }
  if (candidates.size() > 1)
    throw Fault(fmt::format("{} is ambiguous. Write one of: {}.", name, join_some(candidates)));
  return found;
}

int Diagram::require(const std::string& name) const {
  if (const std::optional<int> node = find(name)) return *node;
  std::vector<std::string> names;
  for (const Node& node : nodes) {
    if (!node.is_utility()) names.push_back(node.name);
  }
  throw Fault(fmt::format("the diagram has no node {}. Write one of: {}.", name, join_some(names)));
}

int Diagram::require_value(int node, const std::string& value) const {
  if (const int found = nodes[node].find_value(value); found != kUnset) return found;
  throw Fault(fmt::format("unknown value {} for {}. Write one of: {}.", value, nodes[node].name,
                          join_some(nodes[node].values)));
}

std::string Diagram::describe(const Assignment& assignment) const {
  std::vector<std::string> parts;
  for (int node = 0; node < size(); ++node) {
    if (assignment[node] != kUnset) parts.push_back(describe(node, assignment[node]));
  }
  return join(parts);
}

std::string Diagram::describe_row(const Axes& axes, size_t row) const {
  std::vector<std::string> parts;
  parts.reserve(axes.size());
  for (const Axis& axis : axes) parts.push_back(describe(axis.node, static_cast<int>(row / axis.stride % axis.size)));
  return join(parts);
}

void check_timing(const Diagram& diagram) {
  const std::vector<int> last = diagram.last_decisions();
  for (int index = 0; index < diagram.size(); ++index) {
    const Node& node = diagram.nodes[index];
    if (node.is_chance() && node.known_from <= last[index]) {
      fail(node.place, "{} is seen before {}, but depends on the decision {}. Let it be seen later, or at the end.",
           node.name, diagram.nodes[diagram.decisions[node.known_from]].name,
           diagram.nodes[diagram.decisions[last[index]]].name);
    }
    if (!node.hypothesis) continue;
    if (!node.is_chance()) fail(node.place, "{} cannot be a hypothesis. Name a chance node.", node.name);
    for (const int parent : node.parents) {
      if (diagram.nodes[parent].hypothesis) continue;
      fail(node.place, "the hypothesis {0} depends on {1}, which changes each stage. Make {1} a hypothesis too.",
           node.name, diagram.nodes[parent].name);
    }
  }
}

std::vector<int> parents_first(const std::vector<std::vector<int>>& parents, std::vector<int>& cycle) {
  enum class Visit { kNew, kOpen, kDone };
  std::vector<Visit> visits(parents.size(), Visit::kNew);
  std::vector<size_t> next_parent(parents.size());
  std::vector<int> order;
  std::vector<int> path;
  for (int root = 0; root < static_cast<int>(parents.size()); ++root) {
    if (visits[root] == Visit::kNew) path.push_back(root);
    while (!path.empty()) {
      const int node = path.back();
      visits[node] = Visit::kOpen;
      if (next_parent[node] == parents[node].size()) {
        visits[node] = Visit::kDone;
        order.push_back(node);
        path.pop_back();
        continue;
      }
      const int parent = parents[node][next_parent[node]++];
      if (visits[parent] == Visit::kNew) path.push_back(parent);
      if (visits[parent] != Visit::kOpen) continue;
      cycle.assign(std::find(path.begin(), path.end(), parent), path.end());
      return {};
    }
  }
  return order;
}

std::vector<int> parents_first_of(const std::vector<std::vector<int>>& parents, const std::vector<int>& targets) {
  std::vector<std::vector<int>> rooted{targets};  // Shifted by one: 0 is a child of the targets.
  rooted.insert(rooted.end(), parents.begin(), parents.end());
  for (std::vector<int>& some : rooted) {
    for (int& node : some) ++node;
  }
  std::vector<int> cycle;
  std::vector<int> order = parents_first(rooted, cycle);
  order.erase(std::find(order.begin(), order.end(), 0), order.end());
  for (int& node : order) --node;
  return order;
}

}  // namespace sortal::decide
