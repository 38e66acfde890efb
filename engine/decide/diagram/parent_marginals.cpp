#include "engine/decide/diagram/parent_marginals.h"

#include <algorithm>
#include <set>

#include "engine/decide/diagram/elimination.h"

namespace sortal::decide {

Factor ParentMarginals::of(const std::vector<int>& nodes) {
  for (auto node = static_cast<int>(first_child_.size()); node < diagram_.size(); ++node) {
    first_child_.push_back(INT_MAX);
    for (const int parent : diagram_.nodes[node].parents) first_child_[parent] = std::min(first_child_[parent], node);
  }
  return joint(nodes, true);
}

Factor ParentMarginals::joint(const std::vector<int>& nodes, bool keep_bottleneck) {
  Elimination pool(diagram_);
  std::set<int> inner;
  std::set<int> roots;
  const auto meet = [&](const std::vector<int>& some) {
    for (const int node : some) (diagram_.nodes[node].parents.empty() ? roots : inner).insert(node);
  };
  for (meet(nodes); !inner.empty();) {
    const int last = inner.extract(std::prev(inner.end())).value();
    const auto may_lie_above = [&](int root) { return first_child_[root] <= last; };
    const bool bottleneck = inner.empty() && std::none_of(roots.begin(), roots.end(), may_lie_above);
    if (bottleneck && keep_bottleneck && !kept_.contains(last)) kept_.emplace(last, joint({last}, false));
    if (bottleneck && kept_.contains(last)) {
      pool.add_probability(kept_.at(last));
    } else {
      pool.add_probability(diagram_.nodes[last].table);
      meet(diagram_.nodes[last].parents);
    }
  }
  for (const int root : roots) {
    const Node& node = diagram_.nodes[root];
    pool.add_probability(node.is_decision() ? uniform_factor(diagram_.axis(root)) : node.table);
  }
  return pool.joint(diagram_.axes(nodes));
}

}  // namespace sortal::decide
