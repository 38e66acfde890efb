// The background of a numeric column: that it is a distribution, that it is close to the truth, and that it is paid
// for.

#include "kernels/background/log_linear.h"
#include "kernels/background/profile.h"
#include "kernels/rows/numeric_cells.h"
#include "tests/kernels/checks.h"

namespace sortal::testing {
namespace {

// A distribution given by its quantile function, which also gives the true probability of a rounded value.
struct KnownShape {
  const char* name;
  double precision;
  double (*quantile)(double share);
  double nats_a_row = 0;  // What may be lost at jumps inside the range.
};

double logit(double share) { return std::log(share / (1 - share)); }

const KnownShape kKnownShapes[] = {
    {"uniform", 1e-3, [](double u) { return u; }},
    {"exponential", 1e-3, [](double u) { return -std::log1p(-u); }},
    {"exponential downwards", 1e-3, [](double u) { return 2 + std::log(u); }},
    {"logistic", 1e-3, logit},
    {"Laplace", 1e-3, [](double u) { return u < 0.5 ? std::log(2 * u) : -std::log(2 - 2 * u); }},
    {"Gumbel", 1e-3, [](double u) { return -std::log(-std::log(u)); }},
    {"Cauchy", 0.1, [](double u) { return std::tan(std::numbers::pi * (u - 0.5)); }},
    {"Pareto", 0.01, [](double u) { return std::pow(1 - u, -0.5); }},
    {"arcsine", 1e-4, [](double u) { return -std::cos(std::numbers::pi * u); }},
    {"geometric", 1, [](double u) { return std::floor(-6 * std::log1p(-u)); }},
    {"coarse logistic", 1, logit},
    {"mostly zero", 1e-3, [](double u) { return u < 0.7 ? 0 : 5 + u; }},
    {"clipped", 1e-3, [](double u) { return std::clamp(logit(u), -2.0, 1.5); }},
    {"two steps", 1e-3, [](double u) { return u < 0.5 ? u : 3 * u - 1; }, 0.02},
};

PlainTable draw_shape(const KnownShape& shape, size_t rows) {
  Random random(rows);
  std::vector<double> values(rows);
  for (double& value : values) value = shape.quantile(random.uniform());
  PlainTable plain;
  plain.add_numbers(values, shape.precision);
  return plain;
}

double share_below(const KnownShape& shape, double value) {
  double share = 0.5;
  for (double step = 0.25; step > 1e-13; step /= 2) share += shape.quantile(share) < value ? step : -step;
  return share;
}

double true_nats(const KnownShape& shape, std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const double half = shape.precision / 2;
  double nats = 0;
  double last = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (i == 0 || values[i] != values[i - 1])
      last = -std::log(share_below(shape, values[i] + half) - share_below(shape, values[i] - half));
    nats += last;
  }
  return nats;
}

// 0 at the spike.
std::vector<double> probabilities(const PlainTable& like, const std::vector<double>& values,
                                  const NumericDensity& density) {
  PlainTable plain = like.select(std::vector<size_t>(values.size()));
  plain.numbers[0] = values;
  const Table table = plain.pack();
  const BackgroundDistribution distribution(table.schema().columns()[0].scale.value(), density);
  std::vector<double> found;
  for (size_t row = 0; row < values.size(); ++row) {
    const double linear = table.blocks()[0].number(table.schema().real().front(), row);
    const double logarithm = table.blocks()[0].number(table.schema().real().back(), row);
    found.push_back(std::isnan(linear) ? 0 : std::exp(distribution.log_probability(linear, logarithm)));
  }
  return found;
}

ColumnBackground settle_values(const std::vector<double>& values, double precision) {
  PlainTable plain;
  plain.add_numbers(values, precision);
  return background_of(plain.pack()).columns[0];
}

}  // namespace

TEST_CASE("the background costs more than the true distribution, but only by a few parameters") {
  for (const KnownShape& shape : kKnownShapes) {
    for (const size_t rows : {600, 50000}) {
      const PlainTable plain = draw_shape(shape, rows);
      const double extra = background_of(plain.pack()).columns[0].nats - true_nats(shape, plain.numbers[0]);
      CAPTURE(shape.name, rows);
      CHECK(extra > 0);
      CHECK(extra < 9 * std::log(rows) + shape.nats_a_row * static_cast<double>(rows));
    }
  }
}

TEST_CASE("the background has one peak, and so leaves a gap for classes to explain") {
  const KnownShape apart{"two steps apart", 1e-3, [](double u) { return u < 0.5 ? u : 3 * u; }};
  const PlainTable plain = draw_shape(apart, 5000);
  const ColumnBackground background = background_of(plain.pack()).columns[0];
  const std::vector<double> found = probabilities(plain, {0.25, 1, 2.25}, background.density);
  CHECK(found[1] > 0.99 * std::min(found[0], found[2]));
}

TEST_CASE("the background's probabilities sum to 1, and agree with its quantiles and its length") {
  for (const KnownShape& shape : kKnownShapes) {
    CAPTURE(shape.name);
    const PlainTable plain = draw_shape(shape, 3000);
    const NumericScale& scale = plain.schema->columns()[0].scale.value();
    const ColumnBackground background = background_of(plain.pack()).columns[0];
    REQUIRE(background.density.valid());
    std::vector<double> grid;
    for (int64_t step = std::lround(scale.range.low / shape.precision) - 200;
         step < std::lround(scale.range.high / shape.precision) + 200; ++step) {
      grid.push_back(static_cast<double>(step) * shape.precision);
    }
    const std::vector<double> on_grid = probabilities(plain, grid, background.density);
    const BackgroundDistribution distribution(scale, background.density);
    double sum = 0;
    double worst = 0;
    for (size_t i = 0; i < grid.size(); ++i) {
      sum += on_grid[i];
      worst = std::max(worst, std::abs(distribution.up_to(grid[i] + shape.precision / 2) - sum));
    }
    CHECK(sum < 1 + 1e-5);
    CHECK(sum > 0.999);
    CHECK(worst < 0.002);
    for (const double share : {0.001, 0.1, 0.5, 0.77, 0.999}) {
      CHECK(distribution.up_to(distribution.quantile(share) + 1e-9) >= share - 1e-9);
      CHECK(distribution.up_to(distribution.quantile(share) - 1e-9) <= share + 1e-9);
    }
    double nats = 0;
    for (const double probability : probabilities(plain, plain.numbers[0], background.density))
      nats -= probability > 0 ? std::log(probability) : 0;
    CHECK(background.nats > nats);
    if (!scale.spike) CHECK(background.nats < nats + 80);
    for (const double probability : probabilities(plain, {-1e30, -1e9, 1e9, 1e30}, background.density)) {
      CHECK((probability > 0 && probability < 1e-9));
    }
  }
}

TEST_CASE("a change of units leaves the background's length alone") {
  const std::vector<double> values = draw_shape(kKnownShapes[3], 2000).numbers[0];
  const double nats = settle_values(values, 1e-3).nats;
  for (const auto& [factor, shift] : {std::pair{1.0, 1e9}, std::pair{1e-9, 0.0}, std::pair{1e9, 0.0}}) {
    std::vector<double> changed = values;
    for (double& value : changed) value = value * factor + shift;
    CHECK(settle_values(changed, 1e-3 * factor).nats == Approx(nats).margin(0.5));
  }
}

TEST_CASE("awkward columns have a finite background") {
  const std::vector<std::vector<double>> columns = {
      {1, 2},    {0, 0, 0, 0, 0, 0, 0, 0, 7},     {5, 5, 5, 5, 5, 5, 1, 1, 1, 1e12}, {-1e300, 0, 1, 2, 1e300},
      {3, 3, 3}, {0, 0, 0, 0, 0, 0, 0, 0, -4, 9}, {1e15, 1e15 + 1, 1e15 + 2},        {1e-3, 1, 1e100, NAN}};
  for (const std::vector<double>& values : columns) {
    for (const double precision : {1.0, 1e-3}) {
      CAPTURE(values, precision);
      const ColumnBackground background = settle_values(values, precision);
      CHECK((background.nats > 0 && std::isfinite(background.nats)));
      CHECK(background.density.valid());
      for (const double nats : fixed_nats(background)) CHECK(std::isfinite(nats));
    }
  }
}

TEST_CASE("a profile holds each row in the cell that spans it, on every target") {
  for (const KnownShape& shape : kKnownShapes) {
    CAPTURE(shape.name);
    const Table table = draw_shape(shape, 3001).pack({1500, 3});
    const Column& column = table.schema().columns()[0];
    const std::vector<float> ties = axis_cells(column.scale.value(), column.scale->ties);
    std::vector<double> positions;
    for (const Block& block : table.blocks()) {
      for (size_t row = 0; row < block.rows(); ++row) {
        const float cell = block.number(table.schema().real().back(), row);
        if (!std::isnan(cell) && std::find(ties.begin(), ties.end(), cell) == ties.end()) positions.push_back(cell);
      }
    }
    std::sort(positions.begin(), positions.end());
    on_every_target([&] {
      const NumericProfile profile(table, column, find_extent(table, column), Rounding::grid(3001));
      size_t at = 0;
      double worst = 0;
      for (size_t cell = 0; cell < profile.cells(); ++cell) {
        double moment = profile.moment(cell);
        for (int copy = 0; copy < profile.weight(cell); ++copy) {
          const double position = positions.at(at++);
          moment -= position;
          worst = std::max(worst, std::max(profile.edge(cell) - position, position - profile.edge(cell + 1)) /
                                      (1 + std::abs(position)));
        }
        worst = std::max(worst, std::abs(moment) / (1 + profile.weight(cell)) / (1 + std::abs(profile.edge(cell))));
      }
      CHECK(at == positions.size());
      CHECK(worst < 1e-6);
    });
  }
}

TEST_CASE("a log-linear fit recovers exact counts, and tells useful terms from idle ones") {
  LogLinearProblem problem;
  for (int power = 0; power < 4; ++power) {
    for (int x = -5; x <= 5; ++x) problem.terms.push_back(std::pow(x, power));
  }
  for (int x = -5; x <= 5; ++x) {
    problem.offsets.push_back(x % 2);
    problem.counts.push_back(1000 * std::exp(x % 2 + 0.3 * x - 0.01 * x * x));
  }
  LogLinearFit fit(problem, std::vector<int>{1});
  fit.improve(20);
  const double misfit = fit.misfit();
  CHECK(fit.gain_with(2) == Approx(misfit).epsilon(0.1));
  fit.add(2);
  fit.add(3);
  fit.improve(20);
  CHECK(fit.misfit() < 0.1);
  CHECK(fit.loss_without(3) < 0.1);
  fit.remove(3);
  fit.improve(20);
  CHECK(fit.loss_without(2) == Approx(misfit).epsilon(0.1));
  CHECK(worst_error(fit.expected(), problem.counts) < 1e-3);
}

}  // namespace sortal::testing
