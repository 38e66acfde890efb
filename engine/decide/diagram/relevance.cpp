#include "engine/decide/diagram/relevance.h"

#include <utility>

namespace sortal::decide {
namespace {

struct Arcs {
  std::vector<std::vector<int>> parents;
  std::vector<std::vector<int>> children;

  void add(int parent, int child) {
    parents[child].push_back(parent);
    children[parent].push_back(child);
  }
};

std::vector<int> utilities_below(const Diagram& diagram, const Arcs& arcs, int decision) {
  std::vector<bool> reached(diagram.nodes.size());
  std::vector<int> utilities;
  for (std::vector<int> pending{decision}; !pending.empty();) {
    const int node = pending.back();
    pending.pop_back();
    if (diagram.nodes[node].is_utility()) utilities.push_back(node);
    for (const int child : arcs.children[node]) {
      if (!reached[child]) pending.push_back(child);
      reached[child] = true;
    }
  }
  return utilities;
}

// Shachter's Bayes ball: marks the nodes that a ball sent from the targets can reach.
std::vector<bool> reached_by_ball(const Arcs& arcs, const std::vector<int>& targets, const std::vector<bool>& known) {
  std::vector<bool> reached(known.size());
  std::vector<bool> sent_up(known.size());
  std::vector<bool> sent_down(known.size());
  std::vector<std::pair<int, bool>> pending;
  pending.reserve(known.size());
  for (const int target : targets) pending.emplace_back(target, true);
  while (!pending.empty()) {
    const auto [node, from_child] = pending.back();
    pending.pop_back();
    reached[node] = true;
    if (from_child != known[node] && !sent_up[node]) {
      sent_up[node] = true;
      for (const int parent : arcs.parents[node]) pending.emplace_back(parent, true);
    }
    if (!known[node] && !sent_down[node]) {
      sent_down[node] = true;
      for (const int child : arcs.children[node]) pending.emplace_back(child, false);
    }
  }
  return reached;
}

}  // namespace

std::vector<std::vector<int>> requisite_observations(const Diagram& diagram, const Assignment& evidence) {
  Arcs arcs{std::vector<std::vector<int>>(diagram.size()), std::vector<std::vector<int>>(diagram.size())};
  for (int node = 0; node < diagram.size(); ++node) {
    for (const int parent : diagram.nodes[node].parents) arcs.add(parent, node);
  }
  std::vector<std::vector<int>> requisite(diagram.decisions.size());
  std::vector<bool> known(diagram.nodes.size());
  for (int position = diagram.decision_count() - 1; position >= 0; --position) {
    const int decision = diagram.decisions[position];
    if (evidence[decision] != kUnset) continue;
    for (int node = 0; node < diagram.size(); ++node) {
      known[node] = diagram.nodes[node].known_from <= position || evidence[node] != kUnset || node == decision;
    }
    const std::vector<bool> reached = reached_by_ball(arcs, utilities_below(diagram, arcs, decision), known);
    // To earlier decisions, this one is a chance node with these parents.
    for (int node = 0; node < diagram.size(); ++node) {
      if (!reached[node] || !known[node] || node == decision) continue;
      requisite[position].push_back(node);
      arcs.add(node, decision);
    }
  }
  return requisite;
}

}  // namespace sortal::decide
