// Where the nodes of a drawing go.
#pragma once

#include <vector>

#include "engine/html/graph.h"

namespace sortal {

struct GraphLayout {
  struct Spot {
    size_t column = 0;
    double row = 0;  // Of its middle, in heights of a node with its gap.
  };

  // Those of the nodes, and then those where an arc passes through a column.
  std::vector<Spot> spots;
  std::vector<std::vector<size_t>> routes;  // For each arc, the spots from its start to its end.
};

GraphLayout layered_layout(const Graph& graph);
GraphLayout tree_layout(const Graph& tree);

}  // namespace sortal
