// The codes of one numeric column against their definitions.
#include <numeric>

#include "kernels/background/numeric.h"
#include "kernels/families.h"
#include "kernels/length.h"
#include "tests/kernels/checks.h"

namespace sortal::testing {
namespace {

PlainTable one_column(const std::vector<double>& values, double precision) {
  PlainTable plain;
  plain.add_numbers(values, precision);
  return plain;
}

// The whole length of a table's only column in one class, under one code.
double code_length(const Table& table, size_t code) {
  const Background background = background_of(table);
  const Structure structure = all_by_class(table, code);
  return CodeLengths(background, structure, Costs(structure, background.total)).nats[structure.roles[0]];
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
    CHECK(worst_error(fixed_nats(background.columns[column]), fixed_nats(counted.background.columns[column])) < 1e-10);
  }
}

TEST_CASE("the normal and log-normal codes equal the product of their Student predictives") {
  const std::vector<double> values = {3.1, 0.25, 7.7, 1.9, 2.2, 41.5, 5.05};
  constexpr double kPrecision = 1e-7;
  const Table table = one_column(values, kPrecision).pack();
  const NumericScale& scale = table.schema().columns()[0].scale.value();
  for (const size_t code : {0, 1}) {
    const Record prior = all_by_class(table).components()[1]->save();
    struct {
      double mean, strength, shape, rate;
    } belief{0, prior.at("strength")[code], 1, prior.at("rate")[code]};
    double nats = kCodeChoiceNats;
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
  const double rate = 1 / table.schema().columns()[0].scale.value().centre;
  constexpr double kStep = 0.01;
  double integral = 0;
  for (int step = 1; step < 3000; ++step) {
    const double mean = step * kStep;
    double density = rate * std::exp(-rate * mean);
    for (const double value : values) density *= std::pow(mean, value) * std::exp(-mean) / std::tgamma(value + 1);
    integral += density * kStep;
  }
  CHECK(code_length(table, 2) == Approx(kCodeChoiceNats - std::log(integral)).epsilon(1e-7));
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
    for (const size_t code : {0, 1, 2}) {
      std::vector<float> scores(grid.rows());
      const Table table = grid.pack();
      score_rows(table, all_by_class(table, code).tables(statistics, Estimate::kPredictive), scores);
      double sum = 0;
      for (size_t row = 0; row < scores.size(); ++row) {
        const auto value = static_cast<double>(row);
        const double common[] = {scale.spread, scale.log_spread * (value + scale.log_shift), std::tgamma(value + 1)};
        sum += std::exp(double{scores[row]}) / common[code];
      }
      const double mean = scale.value_of(statistics.of(0)[2] / statistics.mass(0));
      CAPTURE(code, mean);
      CHECK(sum < 1 + 1e-4);
      CHECK(sum > 0.6);
    }
  }
}

}  // namespace sortal::testing
