// Random diagrams, and their optimum by a plain rollback of every world.
#pragma once

#include <algorithm>

#include "engine/decide/diagram/diagram.h"
#include "kernels/base/random.h"

namespace sortal::decide {

inline std::vector<double> random_rows(Random& random, size_t rows, size_t width) {
  std::vector<double> cells(rows * width);
  for (size_t row = 0; row < rows; ++row) {
    for (int fifth = 0; fifth < 5; ++fifth) cells[row * width + random.below(width)] += 0.2;
  }
  return cells;
}

// With `learning`, node 0 is a hypothesis and the last chance node is seen at the end.
inline Diagram random_diagram(uint64_t seed, bool learning) {
  Random random(seed);
  Diagram diagram;
  const int size = learning ? 5 : 7;
  for (int index = 0; index < size + 2; ++index) {
    Node node;
    node.name = "n" + std::to_string(index);
    node.kind = index >= size                                           ? Node::Kind::kUtility
                : index > 0 && index < size - 1 && random.below(3) == 0 ? Node::Kind::kDecision
                                                                        : Node::Kind::kChance;
    if (!node.is_utility())
      node.values = random.below(3) == 0 ? std::vector<std::string>{"a", "b", "c"} : std::vector<std::string>{"a", "b"};
    for (int earlier = 0; earlier < std::min(index, size); ++earlier) {
      if (random.below(2) == 0) continue;
      int& known_from = diagram.nodes[earlier].known_from;
      if (!node.is_decision()) node.parents.push_back(earlier);
      if (node.is_decision()) known_from = std::min(known_from, diagram.decision_count());
    }
    const auto rows = static_cast<size_t>(cell_count(diagram.axes(node.parents)));
    std::vector<double> cells =
        node.is_chance() ? random_rows(random, rows, node.values.size()) : std::vector<double>(rows);
    for (size_t row = 0; node.is_utility() && row < rows; ++row)
      cells[row] = static_cast<double>(random.below(200)) - 100;
    if (node.is_decision()) {
      diagram.decisions.push_back(index);
      node.known_from = diagram.decision_count();
    }
    diagram.add(std::move(node), std::move(cells));
  }
  diagram.nodes[0].hypothesis = learning;
  if (learning) diagram.nodes[size - 1].known_from = diagram.decision_count();
  return diagram;
}

inline double rollback_of_worlds(const Diagram& diagram, const std::vector<int>& order, size_t level,
                                 Assignment& world) {
  if (level == order.size()) {
    double probability = 1;
    double utility = 0;
    for (const Node& node : diagram.nodes) {
      if (node.is_chance()) probability *= node.table.at(world);
      if (node.is_utility()) utility += node.table.at(world);
    }
    return probability * utility;
  }
  const Node& node = diagram.nodes[order[level]];
  double result = node.is_decision() ? -1e300 : 0;
  for (size_t value = 0; value < node.values.size(); ++value) {
    world[order[level]] = static_cast<int>(value);
    const double below = rollback_of_worlds(diagram, order, level + 1, world);
    result = node.is_decision() ? std::max(result, below) : result + below;
  }
  return result;
}

inline double brute_force_optimum(const Diagram& diagram) {
  std::vector<int> order = diagram.known_before(diagram.decision_count());
  for (int node = 0; node < diagram.size(); ++node) {
    if (diagram.nodes[node].is_chance() && diagram.nodes[node].known_from == kNeverSeen) order.push_back(node);
  }
  Assignment world(diagram.nodes.size());
  return rollback_of_worlds(diagram, order, 0, world);
}

}  // namespace sortal::decide
