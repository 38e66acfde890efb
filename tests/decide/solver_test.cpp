// Random diagrams against a plain rollback of every world.
#include <catch2/catch.hpp>
#include <numeric>

#include "engine/decide/diagram/bifxml.h"
#include "engine/decide/diagram/decision_tree.h"
#include "engine/decide/diagram/elimination.h"
#include "engine/decide/diagram/open_decisions.h"
#include "engine/decide/diagram/parent_marginals.h"
#include "engine/decide/diagram/policy.h"
#include "engine/decide/diagram/relevance.h"
#include "engine/decide/learning/thresholds.h"
#include "tests/decide/random_diagrams.h"

namespace sortal::decide {
namespace {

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

// It is possible.
Assignment random_evidence(const Diagram& diagram, Random& random) {
  Assignment evidence = diagram.nothing_known();
  for (int node = 0; node < diagram.size(); ++node) {
    if (diagram.nodes[node].is_utility() || random.below(5) > 0) continue;
    evidence[node] = static_cast<int>(random.below(diagram.axis(node).size));
    if (probability_of(diagram, evidence) == 0) evidence[node] = kUnset;
  }
  return evidence;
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
    if (seed < 20) REQUIRE(decision_tree(diagram).expected_utility(0) == optimum);
  }
}

TEST_CASE("Each open decision gets the best option that the evidence allows") {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    const Diagram diagram = unrolled(random_diagram(seed, true));
    Random random(seed);
    Assignment evidence = random_evidence(diagram, random);
    const Assignment found = complete_decisions(diagram, evidence, diagram.decision_count());
    for (const int decision : diagram.decisions) {
      if (evidence[decision] != kUnset) continue;
      std::vector<double> values = option_values(diagram, decision, evidence);
      for (int option = 0; option < std::ssize(values); ++option) {
        evidence[decision] = option;
        if (probability_of(diagram, evidence) == 0) values[option] = -HUGE_VAL;
      }
      evidence[decision] = best_option(values);
    }
    REQUIRE(found == evidence);
  }
}

TEST_CASE("The likelihoods ahead stand for the evidence at each step") {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    const Diagram diagram = unrolled(random_diagram(seed, true));
    Random random(seed);
    Assignment known = random_evidence(diagram, random);
    std::vector<int> steps = diagram.known_before(diagram.decision_count());
    std::erase_if(steps, [&](int node) { return known[node] != kUnset || random.below(4) == 0; });
    const std::vector<std::vector<Factor>> ahead = likelihoods_ahead(diagram, known, steps);
    Posteriors posteriors(diagram, diagram.nothing_known());
    for (size_t step = 0; step < steps.size(); ++step) {
      const std::vector<double> found = posteriors.of(steps[step], known, ahead[step]);
      const Factor whole = marginal(diagram, {steps[step]}, known);
      const double total = std::accumulate(whole.cells(), whole.cells() + whole.size(), 0.0);
      for (size_t value = 0; value < found.size(); ++value)
        REQUIRE(found[value] == Approx(whole.cells()[value] / total));
      known[steps[step]] = best_option(found);
    }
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

TEST_CASE("Between thresholds one policy is best, and at each the policies of its sides tie") {
  size_t found = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Diagram stage = random_diagram(seed, true);
    if (stage.axis(0).size != 2) continue;
    stage.set_table(0, {0.5, 0.5});
    const Belief prior(stage);
    std::vector<double> ends{1e-6};
    for (const Threshold& threshold : find_thresholds(StageTree(stage, prior), prior, 0, {}))
      ends.push_back(threshold.belief);
    ends.push_back(1 - 1e-6);
    const auto optimum = [&](double belief) {
      stage.set_table(0, {belief, 1 - belief});
      return brute_force_optimum(stage);
    };
    // The optimum is convex, so it is straight where its middle is on the chord.
    const auto sag = [&](double from, double to) {
      return (optimum(from) + optimum(to)) / 2 - optimum((from + to) / 2);
    };
    for (size_t i = 1; i < ends.size(); ++i) REQUIRE(sag(ends[i - 1], ends[i]) < 1e-8);
    for (size_t i = 2; i < ends.size(); ++i, ++found) REQUIRE(sag(ends[i - 2], ends[i]) > 1e-9);
  }
  CHECK(found > 20);
}

TEST_CASE("The distribution of a node's parents is the same with kept bottlenecks") {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    const Diagram diagram = random_diagram(seed, false);
    ParentMarginals marginals(diagram);
    for (const Node& node : diagram.nodes) {
      const Factor quick = marginals.of(node.parents);
      const Factor plain = marginal(diagram, node.parents, diagram.nothing_known());
      // The plain one takes a decision among the parents as given.
      const double total = std::accumulate(plain.cells(), plain.cells() + plain.size(), 0.0);
      for (size_t row = 0; row < plain.size(); ++row) REQUIRE(quick.cells()[row] == Approx(plain.cells()[row] / total));
    }
  }
}

TEST_CASE("Each decision of a long chain looks at its own state, and costs the same") {
  const auto chain = [](int length) {
    Diagram diagram;
    const auto add = [&](Node::Kind kind, std::vector<int> parents, int known_from, std::vector<double> cells) {
      Node node;
      node.kind = kind;
      if (!node.is_utility()) node.values = {"a", "b"};
      node.parents = std::move(parents);
      node.known_from = known_from;
      return diagram.add(std::move(node), std::move(cells));
    };
    int state = add(Node::Kind::kChance, {}, 0, {0.5, 0.5});
    for (int position = 0; position < length; ++position) {
      add(Node::Kind::kChance, {state}, position, {0.9, 0.1, 0.2, 0.8});  // A sensor of what is seen anyway.
      const int decision = diagram.decisions.emplace_back(add(Node::Kind::kDecision, {}, position + 1, {}));
      add(Node::Kind::kUtility, {state, decision}, kNeverSeen, {1, 0, 0, 1});
      state = add(Node::Kind::kChance, {state, decision}, position + 1, {0.1, 0.9, 0.3, 0.7, 0.6, 0.4, 0.8, 0.2});
    }
    return diagram;
  };
  const Diagram diagram = chain(1000);
  const auto requisite = requisite_observations(diagram, diagram.nothing_known());
  for (int position = 0; position < 1000; ++position) REQUIRE(requisite[position] == std::vector{4 * position});
  const Solution solution = solve(diagram);
  CHECK(solution.expected_utility == Approx(1000));
  CHECK(solution.work < 10.1 * solve(chain(100)).work);
  for (const DecisionRule& rule : solution.rules) REQUIRE(rule.terms.size() <= 3);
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
