#include <fmt/format.h>  // With core.h alone, Clang cannot link format_to to a libfmt 9 that GCC built.

#include <algorithm>
#include <iterator>
#include <pugixml.hpp>
#include <sstream>

#include "engine/decide/diagram/bifxml.h"
#include "engine/decide/diagram/relevance.h"

namespace sortal::decide {
namespace {

constexpr double kMaxDrawnSituations = 1e6;

void append_text(pugi::xml_node parent, const char* tag, const std::string& text) {
  parent.append_child(tag).text().set(text.c_str());
}

// For each decision in order.
std::vector<std::vector<int>> arcs_into_decisions(const Diagram& diagram) {
  std::vector<std::vector<int>> arcs = requisite_observations(diagram, diagram.nothing_known());
  std::vector<int> known;
  double situations = 1;
  for (const int node : diagram.known_before(diagram.decision_count())) {
    if (diagram.nodes[node].is_decision()) {
      const int position = diagram.position_of(node);
      std::vector<int>& drawn = arcs[position];
      if (situations <= kMaxDrawnSituations) {
        drawn = known;
      } else if (position > 0 && std::count(drawn.begin(), drawn.end(), diagram.decisions[position - 1]) == 0) {
        drawn.push_back(diagram.decisions[position - 1]);  // It keeps the order.
      }
    }
    known.push_back(node);
    situations *= static_cast<double>(diagram.axis(node).size);
  }
  return arcs;
}

}  // namespace

std::string write_bifxml(const Diagram& diagram) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("BIF");
  root.append_attribute("VERSION") = "0.3";
  pugi::xml_node network = root.append_child("NETWORK");
  for (const Node& node : diagram.nodes) {
    pugi::xml_node variable = network.append_child("VARIABLE");
    variable.append_attribute("TYPE") = node.is_chance() ? "nature" : node.is_decision() ? "decision" : "utility";
    append_text(variable, "NAME", node.name);
    append_text(variable, "PROPERTY", "description = " + node.name);
    for (const std::string& value : node.values) append_text(variable, "OUTCOME", value);
    if (node.is_utility()) append_text(variable, "OUTCOME", "0");
  }
  const auto arcs = arcs_into_decisions(diagram);
  for (int index = 0; index < diagram.size(); ++index) {
    const Node& node = diagram.nodes[index];
    const std::vector<int>& given = node.is_decision() ? arcs[diagram.position_of(index)] : node.parents;
    if (node.is_decision() && given.empty()) continue;
    const pugi::xml_node definition = network.append_child("DEFINITION");
    append_text(definition, "FOR", node.name);
    for (const int parent : given) append_text(definition, "GIVEN", diagram.nodes[parent].name);
    if (node.is_decision()) continue;
    std::string numbers;
    for (size_t cell = 0, size = node.table.size(); cell < size; ++cell) {
      fmt::format_to(std::back_inserter(numbers), "{}{}", cell == 0 ? "" : " ", node.table.cells()[cell]);
    }
    append_text(definition, "TABLE", numbers);
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace sortal::decide
