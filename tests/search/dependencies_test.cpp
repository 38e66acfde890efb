#include <catch2/catch.hpp>
#include <numeric>

#include "kernels/components/network/maximum_entropy.h"
#include "kernels/components/network/network_fit.h"
#include "kernels/components/network/pair_counts.h"
#include "kernels/dependencies/gaussian_fit.h"
#include "kernels/simd/simd_target.h"
#include "search/moves/contrast.h"
#include "tests/search/partitions.h"

using namespace sortal;
using namespace sortal::testing;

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
  fit_network(cells, counts, network);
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
  Dependencies dependencies;
  dependencies.networks = {network};
  const std::optional<size_t> hidden = GENERATE(std::optional<size_t>(), std::optional<size_t>(2));
  const ClassTables tables =
      dependent_tables(table.schema(), background_of(table).total, Roles(kRadices.size()), dependencies, hidden);
  for (const std::string& target : simd_targets()) {
    use_simd_target(target);
    std::vector<float> scores(plain.rows());
    score_rows(table, tables, scores);
    for (size_t row = 0; row < plain.rows(); ++row) {
      std::vector<int32_t> known(kRadices.size());
      for (size_t column = 0; column < known.size(); ++column)
        known[column] =
            plain.codes[column][row] == kRadices[column] || column == hidden ? -1 : plain.codes[column][row];
      REQUIRE(scores[row] == Approx(std::log(sum_where(joint, known))).margin(2e-5));
    }
  }
  use_simd_target("");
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
  for (const std::string& target : simd_targets()) {
    use_simd_target(target);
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
  }
  use_simd_target("");
}

TEST_CASE("scores with a covariance are the bivariate normal's, or its margin's, on every target") {
  const Table table =
      random_table({.rows = 150, .numbers = {Numbers::kNormal, Numbers::kNormal}, .missing = 0.2}).pack();
  const Schema& schema = table.schema();
  const Dependencies dependencies{
      {schema.columns()[0].linear, schema.columns()[1].linear}, false, {{{0.5, -0.25}, {4, 1.2, 1.2, 1}}}, {}};
  const ClassTables tables = dependent_tables(schema, background_of(table).total, Roles(2), dependencies);
  const double log_two_pi = std::log(2 * std::numbers::pi);
  for (const std::string& target : simd_targets()) {
    use_simd_target(target);
    std::vector<float> scores(table.rows());
    score_rows(table, tables, scores);
    for (size_t row = 0; row < table.rows(); ++row) {
      const double x = (table.blocks()[0].number(schema.real()[dependencies.joint[0]], row) - 0.5) / 2;
      const double y = table.blocks()[0].number(schema.real()[dependencies.joint[1]], row) + 0.25;
      const double first = std::isnan(x) ? 0 : -(log_two_pi + x * x) / 2 - std::log(2);
      const double deviation = std::isnan(x) ? 1 : 0.8;
      const double gap = (y - (std::isnan(x) ? 0 : 0.6 * x)) / deviation;
      REQUIRE(scores[row] ==
              Approx(first + (std::isnan(y) ? 0 : -(log_two_pi + gap * gap) / 2 - std::log(deviation))).margin(1e-5));
    }
  }
  use_simd_target("");
}

TEST_CASE("the joint normal's length a row approaches the entropy of the distribution") {
  constexpr size_t kRows = 8000;
  Random random(2);
  std::vector<double> x(kRows);
  std::vector<double> y(kRows);
  for (size_t row = 0; row < kRows; ++row) {
    x[row] = draw_normal(random);
    y[row] = 0.6 * x[row] + 0.8 * draw_normal(random);
  }
  PlainTable plain;
  plain.add_numbers(x, 1e-5);
  plain.add_numbers(y, 1e-5);
  const Table table = plain.pack();
  const Schema& schema = table.schema();
  const Background background = background_of(table);
  const std::vector<uint32_t> joint = {schema.columns()[0].linear, schema.columns()[1].linear};
  std::vector<double> sums(joint_sums_size(2));
  add_joint_sums(table.blocks()[0], joint, PreparedGaussian(diagonal_gaussian(schema, joint, background.total.of(0))),
                 background.rounding, sums);
  const JointCosts costs(schema, joint, sums);
  const double spreads = schema.columns()[0].scale.value().spread * schema.columns()[1].scale.value().spread;
  CHECK(costs.nats(false) / kRows ==
        Approx(std::log(2 * std::numbers::pi * std::numbers::e * 0.8 / spreads)).margin(0.03));
  CHECK(costs.nats(true) == Approx(costs.nats(false)));
}

TEST_CASE("a contrast is beyond chance in a mixture, and not in one class") {
  const size_t classes = GENERATE(1, 2);
  const Table table = random_table({.rows = 3000,
                                    .classes = classes,
                                    .values = std::vector<size_t>(12, 4),
                                    .numbers = {Numbers::kNormal},
                                    .distinctness = 0.3,
                                    .missing = 0.05})
                          .pack();
  const Background background = background_of(table);
  const Contrast contrast =
      strongest_contrast(table, background.total.of(0), Roles(13), background.rounding, Random(1));
  CHECK((contrast.strength > contrast.chance) == (classes == 2));
  CHECK(contrast.halves.pooled().mass(0) == Approx(3000));
}
