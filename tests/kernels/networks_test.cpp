// Networks of categorical columns against the full joint table.
#include "kernels/components/network/networks.h"

#include <numeric>

#include "kernels/components/network/maximum_entropy.h"
#include "kernels/components/network/network_fit.h"
#include "kernels/components/network/pair_counts.h"
#include "tests/kernels/checks.h"

namespace sortal::testing {
namespace {

const std::vector<size_t> kRadices = {2, 3, 2, 4, 2, 3};
constexpr size_t kJointCells = 288;
constexpr int16_t kAnyValue = Network::Constraint::kAny;

// Two triangles that share an edge, a leaf, and a column that stands alone.
Network overlapping_network() {
  return {{{0, {}}, {1, {0}}, {2, {1, 0}}, {3, {1, 2}}, {4, {3}}, {5, {}}},
          {{1, {2, 1}},
           {2, {1, 0, kAnyValue}},
           {2, {0, kAnyValue, 1}},
           {3, {3, 1, kAnyValue}},
           {3, {0, kAnyValue, 0}},
           {3, {2, 2, 1}},
           {4, {1, 2}}}};
}

std::vector<int32_t> values_of(size_t cell) {
  std::vector<int32_t> values;
  for (const size_t radix : kRadices) {
    values.push_back(static_cast<int32_t>(cell % radix));
    cell /= radix;
  }
  return values;
}

// The product of the tables, cell by cell.
std::vector<double> full_joint(const Network& network) {
  std::vector<double> joint(kJointCells, 1);
  for (size_t cell = 0; cell < kJointCells; ++cell) {
    const std::vector<int32_t> values = values_of(cell);
    for (size_t node = 0; node < values.size(); ++node) {
      size_t index = values[node];
      size_t place = kRadices[node];
      for (const uint32_t parent : network.nodes[node].parents) {
        index += place * values[parent];
        place *= kRadices[parent];
      }
      joint[cell] *= network.nodes[node].probabilities[index];
    }
  }
  return joint;
}

double sum_where(const std::vector<double>& joint, std::span<const int32_t> known) {
  double sum = 0;
  for (size_t cell = 0; cell < kJointCells; ++cell) {
    const std::vector<int32_t> values = values_of(cell);
    if (std::equal(known.begin(), known.end(), values.begin(), [](int32_t a, int32_t b) { return a < 0 || a == b; }))
      sum += joint[cell];
  }
  return sum;
}

std::vector<int32_t> known_values(const Network& network, const Network::Constraint& constraint) {
  std::vector<int32_t> known(kRadices.size(), -1);
  known[constraint.node] = constraint.values[0];
  for (size_t i = 1; i < constraint.values.size(); ++i)
    known[network.nodes[constraint.node].parents[i - 1]] = constraint.values[i];
  return known;
}

Network fitted_to(const Table& table, Network network) {
  const std::vector<NodeCells> cells = lay_out(table.schema(), network);
  std::vector<double> counts(cells.back().first + cells.back().size);
  count_families(network, cells, table.blocks()[0], Rounding::grid(1e4), counts);
  const Categories alone(table.schema());
  std::vector<const double*> priors;
  for (const Network::Node& node : network.nodes)
    priors.push_back(alone.pseudocounts(table.schema().categorical()[node.feature]));
  fit_network(cells, counts, priors, network);
  return network;
}

}  // namespace

TEST_CASE("maximum entropy in factored form equals proportional fitting of the full joint table") {
  const Table table =
      random_table(
          {.rows = 400, .values = kRadices, .distinctness = 0.7, .seed = static_cast<uint64_t>(GENERATE(1, 2))})
          .pack();
  Network network = fitted_to(table, overlapping_network());
  std::vector<std::pair<std::vector<int32_t>, double>> targets;
  for (const Network::Constraint& constraint : network.constraints)
    targets.emplace_back(known_values(network, constraint), constraint.share);
  std::vector<std::vector<double>> shares;
  for (uint32_t column = 0; column < kRadices.size(); ++column) {
    std::vector<double> counts(kRadices[column]);
    count_jointly(table.blocks()[0], {&column, 1}, Rounding::grid(1e4), counts);
    shares.push_back(smoothed_shares(counts));
    for (size_t value = 0; value < counts.size(); ++value) {
      targets.emplace_back(std::vector<int32_t>(kRadices.size(), -1), shares.back()[value]).first[column] =
          static_cast<int32_t>(value);
    }
  }
  fit_maximum_entropy(lay_out(table.schema(), network), shares, 1e-11, 2000, network);
  const std::vector<double> factored = full_joint(network);

  std::vector<std::vector<uint8_t>> inside;
  for (const auto& [known, share] : targets) {
    CHECK(sum_where(factored, known) == Approx(share).margin(1e-9));
    std::vector<uint8_t>& own = inside.emplace_back();
    for (size_t cell = 0; cell < kJointCells; ++cell) {
      const std::vector<int32_t> values = values_of(cell);
      own.push_back(
          std::equal(known.begin(), known.end(), values.begin(), [](int32_t a, int32_t b) { return a < 0 || a == b; })
              ? 1
              : 0);
    }
  }
  std::vector<double> brute(kJointCells, 1.0 / kJointCells);
  for (size_t step = 0; step < 600 * targets.size(); ++step) {
    const std::vector<uint8_t>& own = inside[step % targets.size()];
    const double share = targets[step % targets.size()].second;
    const double sum = std::inner_product(brute.begin(), brute.end(), own.begin(), 0.0);
    for (size_t cell = 0; cell < kJointCells; ++cell)
      brute[cell] *= own[cell] != 0 ? share / sum : (1 - share) / (1 - sum);
  }
  CHECK(std::accumulate(factored.begin(), factored.end(), 0.0) == Approx(1).epsilon(1e-12));
  for (size_t cell = 0; cell < kJointCells; ++cell) REQUIRE(factored[cell] == Approx(brute[cell]).margin(1e-7));
}

TEST_CASE("scores with a network sum exactly over missing cells, on every target") {
  const Network network =
      fitted_to(random_table({.rows = 300, .values = kRadices, .distinctness = 0.8}).pack(), overlapping_network());
  const std::vector<double> joint = full_joint(network);
  const PlainTable plain = random_table({.rows = 70, .values = kRadices, .missing = 0.2, .seed = 9});
  const Table table = plain.pack();
  const Structure structure = all_by_class(table).with(networks(table.schema(), {}, {{network}}, 0));
  const Statistics statistics = structure.widen(background_of(table).total);
  const auto known_in = [&](size_t row) {
    std::vector<int32_t> known(kRadices.size());
    for (size_t column = 0; column < known.size(); ++column)
      known[column] = plain.codes[column][row] == kRadices[column] ? -1 : plain.codes[column][row];
    return known;
  };
  on_every_target([&] {
    std::vector<float> scores(plain.rows());
    score_rows(table, structure.tables(statistics, Estimate::kPredictive), scores);
    for (size_t row = 0; row < plain.rows(); ++row)
      REQUIRE(scores[row] == Approx(std::log(sum_where(joint, known_in(row)))).margin(2e-5));
  });

  constexpr uint32_t kAsked = 2;
  const size_t place = structure.find(kNetworks).value();
  const auto conditionals = structure.components()[place]->conditionals(structure.classes(place, statistics));
  for (size_t row = 0; row < plain.rows(); ++row) {
    const std::vector<double> odds = conditionals->given(kAsked, 0, table.blocks()[0], row).probabilities;
    std::vector<int32_t> known = known_in(row);
    known[kAsked] = -1;
    const double either = sum_where(joint, known);
    known[kAsked] = 0;
    REQUIRE(odds[0] / (odds[0] + odds[1]) == Approx(sum_where(joint, known) / either));
  }
}

TEST_CASE("missing cells are drawn with their conditional probability") {
  const Table table = random_table({.rows = 300, .values = kRadices, .distinctness = 0.8}).pack();
  const Network network = fitted_to(table, overlapping_network());
  const std::vector<NodeCells> cells = lay_out(table.schema(), network);
  const std::vector<double> joint = full_joint(network);
  const std::vector<int32_t> known = {-1, -1, 1, -1, 0, -1};
  NetworkSums sums(network, cells);
  Random random(1);
  constexpr int kDraws = 4000;
  double hits = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    std::copy(known.begin(), known.end(), sums.values().begin());
    const double logs = sums.complete(random);
    if (draw < 20) REQUIRE(logs == Approx(std::log(sum_where(joint, sums.values()) / sum_where(joint, known))));
    hits += sums.values()[1] == 0 ? 1 : 0;
  }
  CHECK(hits / kDraws ==
        Approx(sum_where(joint, std::vector{-1, 0, 1, -1, 0, -1}) / sum_where(joint, known)).margin(0.03));
}

TEST_CASE("pair counts and gains equal plain ones, on every target") {
  const Table table = random_table({.rows = 500, .values = {2, 9, 3, 12, 2}, .weights = Weights::kFractional}).pack();
  const Block& block = table.blocks()[0];
  const Background background = background_of(table);
  const std::vector<uint32_t> features = {0, 1, 2, 3, 4};
  const auto plain_table = [&](uint32_t i, uint32_t j) {
    const auto& all = table.schema().categorical();
    std::vector<double> cells(static_cast<size_t>(all[i].values) * all[j].values);
    for (size_t row = 0; row < block.rows(); ++row)
      cells[block.code(all[i], row) + all[i].values * block.code(all[j], row)] += block.weight(row);
    return cells;
  };
  const auto plain_gain = [&](uint32_t child, uint32_t parent) {
    const CategoricalFeature& feature = table.schema().categorical()[child];
    const std::vector<double> cells = plain_table(child, parent);
    double gain = code_nats(background.total.of(0).subspan(feature.slot, feature.values));
    for (size_t cell = 0; cell < cells.size(); cell += feature.values)
      gain -= code_nats(std::span(cells).subspan(cell, feature.values));
    return gain;
  };
  on_every_target([&] {
    const PairCounts counts(block, features, background.total.of(0));
    const std::vector<float> gains = counts.gains();
    for (uint32_t i = 1; i < features.size(); ++i) {
      for (uint32_t j = 0; j < i; ++j) {
        std::vector<double> cells;
        counts.append_table(i, j, cells);
        CHECK_THAT(cells, Catch::Approx(plain_table(i, j)).margin(1e-2));
        CHECK(gains[pair_number(i, j)] == Approx((plain_gain(i, j) + plain_gain(j, i)) / 2).margin(1e-2));
      }
    }
  });
}

}  // namespace sortal::testing
