#include "engine/decide/explanation/operationality.h"

#include <algorithm>

namespace sortal::decide {

std::vector<std::string> check_operationality(const Diagram& diagram, const std::set<std::string>& proved) {
  std::vector<int> shown_by(diagram.nodes.size(), kUnset);  // An observable node at or below each node.
  for (int index = diagram.size() - 1; index >= 0; --index) {
    const Node& node = diagram.nodes[index];
    if (node.is_chance() && node.known_from != kNeverSeen) shown_by[index] = index;
    if (shown_by[index] == kUnset) continue;
    for (const int parent : node.parents) shown_by[parent] = shown_by[index];
  }
  std::vector<std::string> reasons;
  for (int index = 0; index < diagram.size(); ++index) {
    const Node& node = diagram.nodes[index];
    const double* cells = node.table.cells();
    if (!node.is_chance()) {
      reasons.emplace_back(node.is_decision() ? "a decision" : "");
    } else if (shown_by[index] != kUnset) {
      reasons.push_back(shown_by[index] == index ? "observable"
                                                 : "an ancestor of " + diagram.nodes[shown_by[index]].name);
    } else if (std::all_of(cells, cells + node.table.size(), [](double p) { return p == 0 || p == 1; }) &&
               std::none_of(node.parents.begin(), node.parents.end(), [&](int p) { return reasons[p].empty(); })) {
      reasons.emplace_back(node.parents.empty() ? "a constant" : "a function of operational nodes");
    } else if (!proved.contains(node.name)) {
      reasons.emplace_back();
    } else {
      fail(node.place,
           "{} is not operational: it is random, and nothing that it affects can be seen. Declare it or "
           "one of its effects observable, if only at the end.",
           node.name);
    }
  }
  return reasons;
}

}  // namespace sortal::decide
