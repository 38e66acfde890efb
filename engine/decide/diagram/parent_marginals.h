// Which rows of each table can occur, in a diagram that may still be growing.
#pragma once

#include <unordered_map>
#include <vector>

#include "engine/decide/diagram/diagram.h"

namespace sortal::decide {

// Where all the ancestors of some nodes act through one node, that node's distribution is kept and stands for them.
// So a chain takes time in proportion to its length.
class ParentMarginals {
 public:
  // Nodes may be appended to the diagram between calls.
  explicit ParentMarginals(const Diagram& diagram) : diagram_(diagram) {}

  // The joint distribution of the nodes, last fastest, when decisions are made at random.
  Factor of(const std::vector<int>& nodes);

 private:
  Factor joint(const std::vector<int>& nodes, bool keep_bottleneck);

  const Diagram& diagram_;
  std::vector<int> first_child_;
  std::unordered_map<int, Factor> kept_;
};

}  // namespace sortal::decide
