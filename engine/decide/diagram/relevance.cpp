#include "engine/decide/diagram/relevance.h"

#include <algorithm>
#include <set>
#include <utility>

namespace sortal::decide {
namespace {

// Goes back through the decisions, and peels off each node that is neither known nor an ancestor of a known one. A
// utility then depends on the node's parents instead, so a decision meets only a summary of its future.
class RelevanceSweep {
 public:
  RelevanceSweep(const Diagram& diagram, const Assignment& evidence)
      : diagram_(diagram), evidence_(evidence), nodes_(diagram.nodes.size()), position_(diagram.decision_count()) {
    for (int node = 0; node < diagram.size(); ++node) {
      const std::vector<int>& parents = diagram.nodes[node].parents;
      diagram.nodes[node].is_utility() ? add_scope({parents.begin(), parents.end()}) : set_parents(node, parents);
    }
  }

  std::vector<std::vector<int>> run() {
    std::vector<std::vector<int>> seen_after(diagram_.decisions.size() + 1);
    for (int node = 0; node < diagram_.size(); ++node) {
      if (!diagram_.nodes[node].is_chance()) continue;
      seen_after[std::clamp(diagram_.nodes[node].known_from - 1, 0, std::max(position_ - 1, 0))].push_back(node);
    }
    std::vector<std::vector<int>> requisite(diagram_.decisions.size());
    for (std::vector<int> freed; --position_ >= 0;) {
      const int decision = diagram_.decisions[position_];
      freed.insert(freed.end(), seen_after[position_].begin(), seen_after[position_].end());
      peel(std::exchange(freed, {decision}));
      if (evidence_[decision] != kUnset) continue;
      requisite[position_] = reached_by_ball(decision);
      set_parents(decision, requisite[position_]);  // To earlier decisions, this one is a chance node.
    }
    return requisite;
  }

 private:
  using Scope = std::set<int>;  // The nodes that one or more utilities depend on.

  struct Vertex {
    std::vector<int> parents;
    std::set<int> children;  // Without utilities.
    std::set<Scope> scopes;  // Those that hold it.
    bool peeled = false;
    // The last decision whose ball did this here.
    int reached = kUnset;
    int sent_up = kUnset;
    int sent_down = kUnset;
  };

  bool known(int node) const {
    return diagram_.nodes[node].known_from <= position_ || evidence_[node] != kUnset ||
           node == diagram_.decisions[position_];
  }

  void set_parents(int node, const std::vector<int>& parents) {
    nodes_[node].parents = parents;
    for (const int parent : parents) nodes_[parent].children.insert(node);
  }

  void add_scope(const Scope& scope) {
    for (const int node : scope) nodes_[node].scopes.insert(scope);
  }

  void peel(std::vector<int> pending) {
    while (!pending.empty()) {
      const int node = pending.back();
      pending.pop_back();
      Vertex& vertex = nodes_[node];
      if (vertex.peeled || known(node) || !vertex.children.empty()) continue;
      vertex.peeled = true;
      for (Scope scope : std::exchange(vertex.scopes, {})) {
        for (const int other : scope) nodes_[other].scopes.erase(scope);
        scope.erase(node);
        scope.insert(vertex.parents.begin(), vertex.parents.end());
        add_scope(scope);
      }
      for (const int parent : vertex.parents) {
        nodes_[parent].children.erase(node);
        pending.push_back(parent);
      }
    }
  }

  // Shachter's Bayes ball: the known nodes that a ball sent from the decision's utilities can reach.
  std::vector<int> reached_by_ball(int decision) {
    const auto first_time = [&](int& mark) { return std::exchange(mark, decision) != decision; };
    std::vector<int> found;
    std::vector<std::pair<int, bool>> pending;
    for (const Scope& scope : nodes_[decision].scopes) {
      for (const int node : scope) pending.emplace_back(node, true);
    }
    while (!pending.empty()) {
      const auto [node, from_child] = pending.back();
      pending.pop_back();
      Vertex& vertex = nodes_[node];
      if (known(node) && node != decision && first_time(vertex.reached)) found.push_back(node);
      if (from_child != known(node) && first_time(vertex.sent_up)) {
        for (const int parent : vertex.parents) pending.emplace_back(parent, true);
      }
      if (!known(node) && first_time(vertex.sent_down)) {
        for (const int child : vertex.children) pending.emplace_back(child, false);
      }
    }
    std::sort(found.begin(), found.end());
    return found;
  }

  const Diagram& diagram_;
  const Assignment& evidence_;
  std::vector<Vertex> nodes_;
  int position_;
};

}  // namespace

std::vector<std::vector<int>> requisite_observations(const Diagram& diagram, const Assignment& evidence) {
  return RelevanceSweep(diagram, evidence).run();
}

}  // namespace sortal::decide
