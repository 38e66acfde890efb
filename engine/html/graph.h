// Drawings of nodes and arcs, from left to right, as inline SVG for a page of page.h. All text is escaped here.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sortal {

enum class NodeShape : uint8_t { kPlain, kBox, kRound, kDoubleRound, kPointed };

struct GraphNode {
  std::string label;    // Cut short if it is long.
  std::string detail;   // A second, quieter line.
  std::string tooltip;  // The label if empty.
  NodeShape shape = NodeShape::kPlain;
};

struct Graph {
  struct Arc {
    size_t from = 0;
    size_t to = 0;  // A later node.
    bool dashed = false;
  };

  std::vector<GraphNode> nodes;
  std::vector<Arc> arcs;
};

// Sugiyama's scheme: nodes go in columns, are ordered to lessen crossings, and arcs pass between them.
std::string layered_graph(std::string_view title, const Graph& graph);

// For a tree with its root first. Each node is level with the middle of its children.
std::string tree_graph(std::string_view title, const Graph& tree);

}  // namespace sortal
