// The laws that every code of every kind of column obeys.
#include <numeric>

#include "kernels/families.h"
#include "kernels/length.h"
#include "kernels/merge_costs.h"
#include "kernels/row_mover.h"
#include "tests/kernels/checks.h"

namespace sortal::testing {
namespace {

constexpr size_t kLawRows = 60;

// Calls check(counted, roles) with each code of each column alone by class, and with each kind of weights.
template <class Check>
void for_each_code(Check check) {
  for (const Weights weights : {Weights::kNone, Weights::kWhole, Weights::kFractional}) {
    const Counted counted(
        {.rows = kLawRows, .values = {2, 300}, .numbers = kEveryKindOfNumber, .missing = 0.1, .weights = weights});
    const std::vector<Column>& columns = counted.schema().columns();
    for (size_t column = 0; column < columns.size(); ++column) {
      for (size_t code = 0; code < columns[column].codes.size(); ++code) {
        CAPTURE(weights, column, name_of(columns[column].codes[code].kind));
        Roles roles(columns.size(), kBackground);
        roles[column] = static_cast<int8_t>(code);
        check(counted, roles);
      }
    }
  }
}

double fresh_nats(const Schema& schema, const Roles& roles, const Statistics& statistics) {
  const Costs costs(schema, statistics);
  double nats = 0;
  for (const uint32_t term : terms_in_use(schema, roles)) nats += costs.terms[term];
  return nats;
}

Statistics recount(const Counted& counted, const std::vector<Label>& labels) {
  return count_rows(counted.table, labels, counted.statistics.classes(), counted.background.rounding);
}

PlainTable one_column(const std::vector<double>& values, double precision) {
  PlainTable plain;
  plain.add_numbers(values, precision);
  return plain;
}

// The whole length of a table's only column in one class, under one code.
double code_length(const Table& table, size_t code) {
  const Background background = background_of(table);
  return background.columns[0].code_nats[code] +
         fresh_nats(table.schema(), {static_cast<int8_t>(code)}, background.total);
}

// Whole numbers from 0 to 40 in classes of every width, down to a single value.
std::vector<PlainTable> coarse_classes() {
  std::vector<PlainTable> classes;
  Random random(1);
  for (const double centre : {0.0, 0.3, 0.5, 1.0, 1.5, 3.0, 9.0}) {
    for (const double deviation : {0.0, 0.15, 0.3, 0.6, 2.0}) {
      std::vector<double> values(41);
      std::iota(values.begin(), values.end(), 0);
      PlainTable plain = one_column(values, 1);
      std::vector<size_t> rows(3000);
      for (size_t& row : rows) row = std::lround(std::abs(centre + deviation * draw_normal(random)));
      classes.push_back(plain.select(rows));
    }
  }
  return classes;
}

}  // namespace

TEST_CASE("adding rows one by one gives their statistics, and removing undoes adding") {
  for_each_code([](const Counted& counted, const Roles& roles) {
    const Block& block = counted.table.blocks()[0];
    RowMover mover(counted.schema(), roles, counted.background.rounding);
    const Statistics empty(counted.statistics.classes(), counted.schema().slots());
    Statistics statistics = empty;
    for (const double sign : {1, -1}) {
      for (const size_t row : shuffled_rows(kLawRows, Random(sign > 0 ? 1 : 2))) {
        mover.hold(block, row, block.weight(row));
        mover.add_to(statistics.of(counted.plain.labels[row]), sign);
      }
      CHECK(statistics == (sign > 0 ? counted.statistics : empty));
    }
    CHECK(std::abs(fresh_nats(counted.schema(), roles, empty)) < 1e-10);
  });
}

TEST_CASE("the gain of moving a row equals the change in the fresh length") {
  for_each_code([](const Counted& counted, const Roles& roles) {
    const Block& block = counted.table.blocks()[0];
    RowMover mover(counted.schema(), roles, counted.background.rounding);
    const double before = fresh_nats(counted.schema(), roles, counted.statistics);
    std::vector<double> quick;
    std::vector<double> fresh;
    for (size_t row = 0; row < kLawRows; row += 3) {
      std::vector<Label> labels = counted.plain.labels;
      const Label from = labels[row];
      labels[row] = static_cast<Label>((from + 1) % 3);
      mover.hold(block, row, block.weight(row));
      quick.push_back(mover.nats_in(counted.statistics.of(labels[row]), false) -
                      mover.nats_in(counted.statistics.of(from), true));
      fresh.push_back(fresh_nats(counted.schema(), roles, recount(counted, labels)) - before);
    }
    CHECK(worst_error(quick, fresh) < 1e-9);
  });
}

TEST_CASE("merging equals counting afresh, in statistics and in length") {
  for_each_code([](const Counted& counted, const Roles& roles) {
    Statistics statistics = counted.statistics;
    std::vector<Label> labels = counted.plain.labels;
    MergeCosts merges(counted.schema(), roles, statistics);
    for (const Label gone : {Label{2}, Label{1}}) {
      const double predicted = fresh_nats(counted.schema(), roles, statistics) + merges.extra_nats(0, gone);
      statistics.add(0, counted.statistics.of(gone));
      statistics.add(gone, counted.statistics.of(gone), -1);
      merges.refresh(0);
      std::replace(labels.begin(), labels.end(), gone, Label{0});
      CHECK(statistics == recount(counted, labels));
      CHECK(predicted == Approx(fresh_nats(counted.schema(), roles, statistics)).epsilon(1e-11).margin(1e-9));
    }
  });
}

TEST_CASE("EM never lengthens the message") {
  for_each_code([](const Counted& counted, const Roles& roles) {
    Statistics statistics = counted.statistics;
    double previous = INFINITY;
    for (int step = 0; step < 6; ++step) {
      const ClassTables tables(counted.schema(), statistics, roles, Estimate::kVariational);
      const Expectation expected = expect_rows(counted.table, tables, counted.background.rounding);
      statistics = expected.statistics;
      const Costs costs(counted.schema(), statistics);
      const double nats = partition_nats(costs.classes, costs.mass, costs.sizes, Objective::kMixture) +
                          fresh_nats(counted.schema(), roles, statistics) - expected.entropy;
      CHECK(nats <= previous + 1e-3);
      previous = nats;
    }
  });
}

TEST_CASE("whole weights equal the expanded table") {
  const Counted counted(
      {.rows = 400, .values = {2, 5}, .numbers = kEveryKindOfNumber, .missing = 0.1, .weights = Weights::kWhole});
  std::vector<size_t> rows;
  for (size_t row = 0; row < 400; ++row) rows.insert(rows.end(), static_cast<size_t>(counted.plain.weights[row]), row);
  PlainTable plain = counted.plain.select(rows);
  plain.weights.clear();
  const Table expanded = plain.pack();
  const Background background = background_of(expanded);
  const Statistics statistics = count_rows(expanded, plain.labels, 3, background.rounding);
  CHECK(worst_error(statistics.values(), counted.statistics.values()) < 1e-8);
  for (size_t column = 0; column < background.columns.size(); ++column) {
    CHECK(background.columns[column].nats == Approx(counted.background.columns[column].nats).epsilon(1e-10));
    CHECK(worst_error(background.columns[column].code_nats, counted.background.columns[column].code_nats) < 1e-10);
  }
}

TEST_CASE("the normal and log-normal codes equal the product of their Student predictives") {
  const std::vector<double> values = {3.1, 0.25, 7.7, 1.9, 2.2, 41.5, 5.05};
  constexpr double kPrecision = 1e-7;
  const Table table = one_column(values, kPrecision).pack();
  const NumericScale& scale = table.schema().columns()[0].scale.value();
  for (const size_t code : {0, 1}) {
    const RealFeature& feature = table.schema().real()[code];
    const double nothing[3] = {};
    NormalPosterior belief(table.schema(), feature, nothing);
    double nats = std::log(3);  // Which code.
    for (const double value : values) {
      const double z = code == 0 ? scale.standard(value) : scale.standard_logarithm(value);
      const double step = kPrecision / (code == 0 ? scale.spread : scale.log_spread * value);
      const double width = 2 * belief.rate * (1 + 1 / belief.strength);
      const double square = (z - belief.mean) * (z - belief.mean) / width;
      nats -= std::log(step * std::tgamma(belief.shape + 0.5) / std::tgamma(belief.shape) /
                       std::sqrt(std::numbers::pi * width) * std::pow(1 + square, -belief.shape - 0.5));
      belief.rate *= 1 + square;
      belief.shape += 0.5;
      belief.strength += 1;
      belief.mean += (z - belief.mean) / belief.strength;
    }
    CHECK(code_length(table, code) == Approx(nats).epsilon(1e-7));
  }
}

TEST_CASE("the Poisson code equals the integral of likelihood times prior") {
  const std::vector<double> values = {3, 0, 7, 1, 2, 4, 12};
  const Table table = one_column(values, 1).pack();
  REQUIRE(table.schema().columns()[0].codes[2].kind == CodeKind::kPoisson);
  const double nothing[3] = {};
  const PoissonPosterior prior(table.schema(), table.schema().real()[0], nothing);
  constexpr double kStep = 0.01;
  double integral = 0;
  for (int step = 1; step < 3000; ++step) {
    const double mean = step * kStep;
    double density =
        std::pow(prior.rate * mean, prior.shape) / mean * std::exp(-prior.rate * mean) / std::tgamma(prior.shape);
    for (const double value : values) density *= std::pow(mean, value) * std::exp(-mean) / std::tgamma(value + 1);
    integral += density * kStep;
  }
  CHECK(code_length(table, 2) == Approx(std::log(4) - std::log(integral)).epsilon(1e-7));
}

TEST_CASE("no code sends coarsely written values in less than their entropy") {
  for (const PlainTable& plain : coarse_classes()) {
    std::vector<double> counts(41);
    for (const double value : plain.numbers[0]) counts[std::lround(value)] += 1;
    double entropy = 0;
    for (const double count : counts) entropy -= count > 0 ? count * std::log(count / 3000) : 0;
    CAPTURE(counts[0], counts[1], counts[2], counts[3]);
    const Table table = plain.pack();
    for (size_t code = 0; code < 4; ++code) CHECK(code_length(table, code) > entropy);
    CHECK(background_of(table).columns[0].nats > entropy);
  }
}

TEST_CASE("a class's probabilities of all whole numbers sum to at most 1") {
  for (const PlainTable& plain : coarse_classes()) {
    const Schema& schema = *plain.schema;
    const NumericScale& scale = schema.columns()[0].scale.value();
    PlainTable grid = plain.select(std::vector<size_t>(100));
    std::iota(grid.numbers[0].begin(), grid.numbers[0].end(), 0);
    const Statistics statistics = background_of(plain.pack()).total;
    for (const int8_t code : {0, 1, 2}) {
      std::vector<float> scores(grid.rows());
      score_rows(grid.pack(), {schema, statistics, {code}, Estimate::kPredictive}, scores);
      double sum = 0;
      for (size_t row = 0; row < scores.size(); ++row) {
        const auto value = static_cast<double>(row);
        const double common[] = {scale.spread, scale.log_spread * (value + scale.log_shift), std::tgamma(value + 1)};
        sum += std::exp(double{scores[row]}) / common[code];
      }
      const double mean = scale.value_of(statistics.of(0)[2] / statistics.mass(0));
      CAPTURE(int{code}, mean);
      CHECK(sum < 1 + 1e-4);
      CHECK(sum > 0.6);
    }
  }
}

}  // namespace sortal::testing
