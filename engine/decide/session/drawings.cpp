#include "engine/decide/session/drawings.h"

#include <algorithm>
#include <cmath>

#include "engine/decide/diagram/policy_tree.h"
#include "engine/decide/diagram/strategy.h"
#include "engine/decide/wording.h"
#include "engine/html/graph.h"
#include "engine/html/page.h"

namespace sortal::decide {
namespace {

constexpr size_t kMostDrawnNodes = 70;
constexpr size_t kMostDrawnSteps = 120;

// For each node, its parents, and for a decision what it is the first to know.
std::vector<std::vector<int>> drawn_parents(const Diagram& diagram) {
  std::vector<std::vector<int>> parents(diagram.nodes.size());
  for (int index = 0; index < diagram.size(); ++index) {
    const Node& node = diagram.nodes[index];
    if (!node.is_decision()) parents[index] = node.parents;
    if (node.known_from < diagram.decision_count()) parents[diagram.decisions[node.known_from]].push_back(index);
  }
  return parents;
}

// The earliest, each with its utilities.
std::vector<int> nodes_to_draw(const Diagram& diagram, const std::vector<std::vector<int>>& parents) {
  std::vector<int> targets = diagram.decisions;
  for (int node = 0; node < diagram.size(); ++node) targets.push_back(node);
  const std::vector<int> order = parents_first_of(parents, targets);
  std::vector<size_t> places(order.size());
  for (size_t place = 0; place < order.size(); ++place) {
    const int node = order[place];
    places[node] = diagram.nodes[node].is_utility() ? 0 : place;
    for (const int parent : parents[node]) places[node] = std::max(places[node], places[parent]);
  }
  std::vector<int> nodes = order;
  std::stable_sort(nodes.begin(), nodes.end(), [&](int a, int b) { return places[a] < places[b]; });
  nodes.resize(std::min(nodes.size(), kMostDrawnNodes));
  return nodes;
}

std::string lead_of(const PolicyTree::Step& step, const Node& decision) {
  std::vector<double> others = step.option_values;
  others[step.value] = -HUGE_VAL;
  const int second = best_option(others);
  if (second == step.value) return "the only option";
  const double lead = step.option_values[step.value] - others[second];
  return lead <= kTie ? "ties with " + decision.values[second]
                      : fmt::format("beats {} by {}", decision.values[second], significant(lead));
}

}  // namespace

std::string diagram_drawing(const Diagram& diagram) {
  const std::vector<std::vector<int>> parents = drawn_parents(diagram);
  std::vector<size_t> numbers(diagram.nodes.size());
  Graph graph;
  for (const int index : nodes_to_draw(diagram, parents)) {
    const Node& node = diagram.nodes[index];
    numbers[index] = graph.nodes.size();
    const NodeShape shape = node.is_decision()  ? NodeShape::kBox
                            : node.is_utility() ? NodeShape::kPointed
                            : node.hypothesis   ? NodeShape::kDoubleRound
                                                : NodeShape::kRound;
    const std::string name = node.is_utility() && node.origin ? "utility" : node.name;
    graph.nodes.push_back({name, "", node.is_utility() ? node.name : node.name + ": " + join_some(node.values), shape});
    for (const int parent : parents[index]) graph.arcs.push_back({numbers[parent], numbers[index], node.is_decision()});
  }
  std::string note =
      "Boxes are decisions, rounded nodes are chances, and pointed ones are utilities. A dashed arrow leads to the "
      "first "
      "decision that knows a node.";
  if (!diagram.hypotheses().empty()) note += " A double outline marks a hypothesis.";
  if (graph.nodes.size() < diagram.nodes.size())
    note +=
        fmt::format(" These are the first {} of {} nodes; Graphviz can draw all.", graph.nodes.size(), diagram.size());
  return html_note(note) + layered_graph("The influence diagram", graph);
}

std::string policy_drawing(const Outlook& outlook) {
  constexpr double kQuickLeafCells = 1e8;
  const Diagram& diagram = outlook.acting.diagram;
  std::optional<PolicyTree> tree;
  try {
    tree.emplace(diagram, outlook.acting_solution, kMostDrawnSteps);
  } catch (const LimitError& error) {
    return html_note(fmt::format("Left out the tree: {}", error.what()));
  }
  if (tree->steps.size() == 1) return html_note("The tree has too many branches to draw.");
  const auto steps = static_cast<double>(tree->steps.size());
  const bool with_values = tree->complete && outlook.acting_solution.work * steps < kQuickLeafCells;
  std::vector<Factor> utilities;
  for (const Node& node : outlook.stage.nodes) {
    if (node.is_utility()) utilities.push_back(node.table);
  }
  Graph graph;
  graph.nodes.push_back({"start", "", "", NodeShape::kPlain});
  std::vector<size_t> above(tree->steps.size());  // For each step, the drawn node that it follows.
  std::vector<double> masses(tree->steps.size(), 1);
  for (size_t index = 0; index < tree->steps.size(); ++index) {
    const PolicyTree::Step& step = tree->steps[index];
    size_t drawn = above[index];
    // A result that is sure to come, such as that of a test not taken, is not worth a node.
    if (index > 0 && (!step.option_values.empty() || step.probability < 1)) {
      const Node& node = diagram.nodes[step.node];
      graph.arcs.push_back({std::exchange(drawn, graph.nodes.size()), graph.nodes.size(), false});
      graph.nodes.push_back({diagram.describe(step.node, step.value),
                             node.is_decision() ? lead_of(step, node) : percentage(step.probability), "",
                             node.is_decision() ? NodeShape::kBox : NodeShape::kRound});
    }
    for (const size_t next : step.next) {
      above[next] = drawn;
      masses[next] = masses[index] * tree->steps[next].probability;
    }
    if (!step.next.empty() || !with_values) continue;
    const double value = Strategy(diagram, solve(diagram, step.known)).mean(diagram, utilities);
    graph.arcs.push_back({drawn, graph.nodes.size(), false});
    graph.nodes.push_back({significant(value), percentage(masses[index]), "", NodeShape::kPointed});
  }
  std::string note = "Read from the left: boxes say what to do, and rounded nodes what may be seen, with its chance.";
  if (with_values) note += " Each path ends in its expected utility and its chance.";
  if (!tree->complete) note += " The tree goes on, and only its start is drawn.";
  return html_note(note) + tree_graph("The policy as a tree", graph);
}

}  // namespace sortal::decide
