// Ranges, distributions and prices on random diagrams, against a count of every world.
#include <catch2/catch.hpp>
#include <map>

#include "engine/decide/sensitivity/distribution.h"
#include "engine/decide/sensitivity/measurements.h"
#include "engine/decide/sensitivity/ranges.h"
#include "tests/decide/random_diagrams.h"

namespace sortal::decide {
namespace {

// The probability of each total, in every world where the solution's choices are made.
std::map<double, double> totals_of_worlds(const Diagram& diagram, const Solution& solution) {
  Axes all;
  for (int node = 0; node < diagram.size(); ++node) {
    if (!diagram.nodes[node].is_utility()) all.push_back(diagram.axis(node));
  }
  std::map<double, double> totals;
  Assignment world(diagram.nodes.size());
  do {
    double probability = 1;
    double utility = 0;
    for (const Node& node : diagram.nodes) {
      if (node.is_chance()) probability *= node.table.at(world);
      if (node.is_utility()) utility += node.table.at(world);
    }
    const auto followed = [&](const DecisionRule& rule) {
      return best_option(rule.option_values(world)) == world[rule.decision.node];
    };
    if (probability > 0 && std::all_of(solution.rules.begin(), solution.rules.end(), followed))
      totals[utility] += probability;
  } while (next_combination(all, world));
  return totals;
}

// What the solution loses when one number is another.
double regret_at(Diagram diagram, const Solution& solution, const Parameter& parameter, double number) {
  const Node& node = diagram.nodes[parameter.node];
  std::vector<double> cells(node.table.cells(), node.table.cells() + node.table.size());
  if (node.is_utility()) cells[parameter.rows[0]] = number;
  for (size_t value = 0; value < node.values.size(); ++value) {
    double& cell = cells[parameter.rows[0] * node.values.size() + value];
    cell = static_cast<int>(value) == parameter.value ? number : cell * (1 - number) / (1 - parameter.number);
  }
  diagram.set_table(parameter.node, cells);
  double regret = brute_force_optimum(diagram);
  for (const auto& [utility, probability] : totals_of_worlds(diagram, solution)) regret -= utility * probability;
  return regret;
}

// A hidden state, two optional tests of it at a cost each, and an action.
Diagram random_tests(uint64_t seed) {
  Random random(seed);
  Diagram diagram;
  const auto add = [&](Node::Kind kind, size_t size, std::vector<int> parents, std::vector<double> cells,
                       int known_from) {
    Node node;
    node.kind = kind;
    node.values.resize(size);
    node.parents = std::move(parents);
    node.known_from = known_from;
    if (node.is_decision()) diagram.decisions.push_back(diagram.size());
    return diagram.add(std::move(node), std::move(cells));
  };
  const int state = add(Node::Kind::kChance, 3, {}, {0.2, 0.3, 0.5}, kNeverSeen);
  for (int position = 1; position <= 2; ++position) {
    const int test = add(Node::Kind::kDecision, 2, {}, {}, position);
    std::vector<double> cells = {0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.9, 0.1};
    for (const double cell : random_rows(random, 2, 2)) cells.push_back(cell);
    add(Node::Kind::kChance, 2, {test, state}, cells, position);
    add(Node::Kind::kUtility, 0, {test}, {0, -1.0 - static_cast<double>(random.below(8))}, kNeverSeen);
  }
  std::vector<double> gains(9);
  for (double& gain : gains) gain = static_cast<double>(random.below(200));
  add(Node::Kind::kUtility, 0, {state, add(Node::Kind::kDecision, 3, {}, {}, 3)}, gains, kNeverSeen);
  return diagram;
}

}  // namespace

TEST_CASE("The policy is best at each end of a range, and not just beyond it") {
  size_t ends = 0;
  size_t open_sides = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Diagram diagram = seed % 4 == 0 ? random_tests(seed) : random_diagram(seed, false);
    const Solution solution = solve(diagram);
    std::vector<Parameter> parameters = parameters_of(diagram, SIZE_MAX).value_or(std::vector<Parameter>());
    Random random(seed);
    while (parameters.size() > 8) parameters.erase(parameters.begin() + random.below(parameters.size()));
    for (const Range& range : find_ranges(diagram, solution, list_policy(diagram, solution, 1000), parameters, 2)) {
      const Parameter& parameter = range.parameter;
      for (const auto& [end, side] : {std::pair(range.low, -1), std::pair(range.high, 1)}) {
        CAPTURE(seed, parameter.node, parameter.rows[0], parameter.value, side);
        const double farthest = parameter.is_probability() ? std::max(side, 0) : side * 1e7;
        REQUIRE(regret_at(diagram, solution, parameter, end ? end->at : farthest) < 1e-7);
        ++(end ? ends : open_sides);
        if (!end) continue;
        const double step = parameter.is_probability() ? std::min(1e-3, std::abs(farthest - end->at)) : 0.01;
        REQUIRE(regret_at(diagram, solution, parameter, end->at + side * step) > 1e-10);
        REQUIRE(end->change.has_value());
      }
    }
  }
  CHECK((ends > 100 && open_sides > 100));
}

TEST_CASE("The distribution of the utility is that of all worlds") {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    const Diagram diagram = seed % 4 == 0 ? random_tests(seed) : random_diagram(seed, false);
    const Solution solution = solve(diagram);
    const UtilityDistribution distribution = utility_distribution(diagram, Strategy(diagram, solution), SIZE_MAX);
    const std::map<double, double> totals = totals_of_worlds(diagram, solution);
    REQUIRE(distribution.outcomes.size() == totals.size());
    for (const auto& [utility, probability] : distribution.outcomes)
      REQUIRE(probability == Approx(totals.at(utility)).epsilon(1e-12));
  }
}

TEST_CASE("Too many totals are pooled, which keeps the mean and the spread") {
  Diagram diagram;
  for (int bit = 0; bit < 16; ++bit) {
    Node coin;
    coin.values = {"0", "1"};
    Node prize;
    prize.kind = Node::Kind::kUtility;
    prize.parents = {diagram.add(coin, {0.5, 0.5})};
    diagram.add(prize, {0, static_cast<double>(1 << bit)});
  }
  const UtilityDistribution uniform = utility_distribution(diagram, Strategy(diagram, solve(diagram)), SIZE_MAX);
  CHECK((!uniform.exact && uniform.outcomes.size() <= kMaxOutcomes));
  CHECK(uniform.mean() == Approx(32767.5).epsilon(1e-12));
  CHECK(uniform.standard_deviation() == Approx(std::sqrt((65536.0 * 65536 - 1) / 12)).epsilon(1e-12));
  CHECK(uniform.quantile(0.25) == Approx(16384).margin(400));
}

TEST_CASE("A measurement gains nothing at its gross worth, and something just below") {
  size_t worthwhile = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    const Diagram diagram = random_tests(seed);
    const std::vector<MeasurementWorth> worths = worths_of_measurements(diagram, solve(diagram).expected_utility);
    REQUIRE(worths.size() == 2);
    for (const MeasurementWorth& worth : worths) {
      const auto at_cost = [&](double cost) {
        Diagram priced = diagram;
        priced.set_table(worth.decision + 2, {0, -cost});
        return brute_force_optimum(priced);
      };
      const double without = at_cost(1e6);
      REQUIRE(worth.cost == -diagram.nodes[worth.decision + 2].table.cells()[1]);
      REQUIRE(worth.net_worth == Approx(at_cost(worth.cost) - without).margin(1e-9));
      REQUIRE(worth.worth_if_free == Approx(at_cost(0) - without).margin(1e-9));
      REQUIRE(at_cost(worth.gross_worth) == Approx(without).margin(1e-9).epsilon(0));
      if (worth.gross_worth == 0) continue;
      REQUIRE(at_cost(worth.gross_worth - 1e-4) > without + 1e-7);
      ++worthwhile;
    }
  }
  CHECK(worthwhile > 20);
}

}  // namespace sortal::decide
