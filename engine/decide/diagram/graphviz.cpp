#include "engine/decide/diagram/graphviz.h"

namespace sortal::decide {
namespace {

std::string dot_escaped(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c == '&' ? "&amp;" : std::string(1, c);
  }
  return escaped;
}

}  // namespace

std::string write_graphviz(const Diagram& diagram) {
  std::string text = "digraph diagram {\n";
  for (int index = 0; index < diagram.size(); ++index) {
    const Node& node = diagram.nodes[index];
    const char* shape = node.is_chance() ? "ellipse" : node.is_decision() ? "box" : "diamond";
    text += fmt::format("  n{} [label=\"{}\", shape={}{}];\n", index, dot_escaped(node.name), shape,
                        node.hypothesis ? ", peripheries=2" : "");
    for (const int parent : node.parents) text += fmt::format("  n{} -> n{};\n", parent, index);
    if (node.known_from < diagram.decision_count()) {
      text += fmt::format("  n{} -> n{} [style=dashed];\n", index, diagram.decisions[node.known_from]);
    }
  }
  return text + "}\n";
}

}  // namespace sortal::decide
