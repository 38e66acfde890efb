// Random diagrams against a plain rollback of every world.
#include <catch2/catch.hpp>

#include "engine/decide/diagram/bifxml.h"
#include "engine/decide/diagram/decision_tree.h"
#include "engine/decide/diagram/elimination.h"
#include "engine/decide/diagram/policy.h"
#include "engine/decide/learning/plan.h"
#include "kernels/base/random.h"

namespace sortal::decide {
namespace {

std::vector<double> random_rows(Random& random, size_t rows, size_t width) {
  std::vector<double> cells(rows * width);
  for (size_t row = 0; row < rows; ++row) {
    for (int fifth = 0; fifth < 5; ++fifth) cells[row * width + random.below(width)] += 0.2;
  }
  return cells;
}

// With `learning`, node 0 is a hypothesis and the last chance node is seen at the end.
Diagram random_diagram(uint64_t seed, bool learning) {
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

double rollback_of_worlds(const Diagram& diagram, const std::vector<int>& order, size_t level, Assignment& world) {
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

double brute_force_optimum(const Diagram& diagram) {
  std::vector<int> order = diagram.known_before(diagram.decision_count());
  for (int node = 0; node < diagram.size(); ++node) {
    if (diagram.nodes[node].is_chance() && diagram.nodes[node].known_from == kNeverSeen) order.push_back(node);
  }
  Assignment world(diagram.nodes.size());
  return rollback_of_worlds(diagram, order, 0, world);
}

// The stage twice over, sharing the hypothesis.
Diagram unrolled(const Diagram& stage) {
  Diagram both = stage;
  const int shift = stage.size() - 1;
  for (int index = 1; index < stage.size(); ++index) {
    Node node = stage.nodes[index];
    for (int& parent : node.parents) parent += parent == 0 ? 0 : shift;
    if (node.known_from != kNeverSeen) node.known_from += stage.decision_count();
    if (node.is_decision()) both.decisions.push_back(index + shift);
    const double* cells = node.table.cells();
    both.add(node, node.is_decision() ? std::vector<double>() : std::vector(cells, cells + node.table.size()));
  }
  return both;
}

}  // namespace

TEST_CASE("Elimination, the tree and a saved copy all give the optimum over every world") {
  for (uint64_t seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    const Diagram diagram = random_diagram(seed, false);
    const auto optimum = Approx(brute_force_optimum(diagram)).margin(1e-9).epsilon(0);
    REQUIRE(solve(diagram).expected_utility == optimum);
    REQUIRE(solve(read_bifxml({"saved", write_bifxml(diagram)}, diagram.max_cells, 1).diagram).expected_utility ==
            optimum);
    if (seed < 20) REQUIRE(decision_tree(diagram).expected_utility == optimum);
  }
}

TEST_CASE("Following the listed policy earns the optimum") {
  for (uint64_t seed = 200; seed < 260; ++seed) {
    CAPTURE(seed);
    const Diagram diagram = random_diagram(seed, false);
    const Solution solution = solve(diagram);
    const std::vector<DecisionPolicy> policies = list_policy(diagram, solution, 1000);
    Diagram followed = diagram;
    followed.decisions.clear();
    for (Node& node : followed.nodes) node.known_from = kNeverSeen;
    for (const DecisionPolicy& policy : policies) {
      const size_t width = diagram.axis(policy.decision).size;
      std::vector<double> cells(static_cast<size_t>(policy.combinations) * width);
      double total = 0;
      for (const Situation& situation : policy.situations) {
        size_t row = 0;
        for (size_t i = 0; i < policy.looks_at.size(); ++i)
          row = row * diagram.axis(policy.looks_at[i]).size + situation.given[i];
        cells[row * width + situation.choice] = 1;
        total += situation.probability;
      }
      REQUIRE(total == Approx(1));
      followed.nodes[policy.decision].kind = Node::Kind::kChance;
      followed.nodes[policy.decision].parents = policy.looks_at;
      followed.set_table(policy.decision, cells);
    }
    REQUIRE(brute_force_optimum(followed) == Approx(solution.expected_utility).margin(1e-9));
  }
}

TEST_CASE("Looking two stages ahead equals solving both stages as one diagram") {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const Diagram stage = random_diagram(seed, true);
    const Belief prior(stage);
    const StageTree tree(stage, prior);
    const Plan plan(tree, prior, {2, true, false, {}, 1});
    const auto optimum = Approx(solve(unrolled(stage)).expected_utility).margin(1e-8).epsilon(0);
    REQUIRE(plan.total() == optimum);
    REQUIRE(solve(with_later_stages(stage, tree, plan.later(0, 2))).expected_utility == optimum);
    REQUIRE(Plan(tree, prior, {2, false, false, {}, 1}).total() <= plan.total() + 1e-8);
  }
}

TEST_CASE("Observations that cannot affect a decision cost nothing") {
  Diagram diagram;
  Node node;
  node.values = {"no", "yes"};
  diagram.add(node, {0.5, 0.5});
  node.parents = {0};
  node.known_from = 0;
  for (int sensor = 0; sensor < 60; ++sensor) diagram.add(node, {0.9, 0.1, 0.2, 0.8});
  node.kind = Node::Kind::kDecision;
  node.parents = {};
  node.known_from = 1;
  diagram.decisions = {diagram.add(node)};
  Node utility;
  utility.kind = Node::Kind::kUtility;
  utility.parents = diagram.decisions;
  diagram.add(utility, {1, 2});
  CHECK(solve(diagram).expected_utility == 2);

  utility.parents.push_back(0);
  diagram.add(utility, {5, 0, 0, 5});
  CHECK_THROWS_AS(solve(diagram), LimitError);
}

TEST_CASE("A belief survives more evidence than a double can hold") {
  Diagram diagram;
  Node node;
  node.values = {"a", "b"};
  node.hypothesis = true;
  diagram.add(node, {0.5, 0.5});
  Belief belief(diagram);
  for (int i = 0; i < 1000; ++i) belief.update(std::vector{0.9, 0.1});
  for (int i = 0; i < 1001; ++i) belief.update(std::vector{0.1, 0.9});
  CHECK(belief.marginal_of(0)[0] == Approx(0.1));
}

}  // namespace sortal::decide
