// The lengths and scores of joint normal and Student distributions against their definitions.
#include <numeric>

#include "kernels/base/special_functions.h"
#include "kernels/components/gaussian/gaussians.h"
#include "kernels/components/gaussian/shared_gaussian.h"
#include "kernels/components/students.h"
#include "kernels/components/tails.h"
#include "kernels/rows/shards.h"
#include "tests/kernels/checks.h"

namespace sortal::testing {
namespace {

// Written so finely that rounding adds nothing to a variance.
constexpr double kFinePrecision = 1e-9;

// Rows of classes with different means, and with correlated columns. A finite `freedom` must be whole.
struct BellTable {
  BellTable(size_t row_count, size_t columns, size_t classes, double freedom = INFINITY)
      : plain(draw(row_count, columns, classes, freedom)), table(plain.pack()), rows(table, alone, 1) {
    for (const Column& column : table.schema().columns()) features.push_back(column.linear);
  }

  // Each column is the last one plus noise.
  static PlainTable draw(size_t rows, size_t columns, size_t classes, double freedom) {
    Random random(rows);
    std::vector<std::vector<double>> cells(columns, std::vector<double>(rows));
    for (size_t row = 0; row < rows; ++row) {
      double scale = std::isinf(freedom) ? 1 : 0;
      for (int i = 0; !std::isinf(freedom) && i < freedom; ++i) scale += std::pow(draw_normal(random), 2) / freedom;
      double sum = 0;
      for (size_t i = 0; i < columns; ++i) {
        sum += draw_normal(random) / std::sqrt(scale);
        cells[i][row] = sum + 2 * static_cast<double>(row % classes * (i % 2));
      }
    }
    PlainTable plain;
    for (const std::vector<double>& column : cells) plain.add_numbers(column, kFinePrecision);
    for (size_t row = 0; row < rows; ++row) plain.labels[row] = row % classes;
    return plain;
  }

  std::vector<double> row(size_t number) const {
    std::vector<double> values;
    for (const uint32_t feature : features)
      values.push_back(table.blocks()[0].number(table.schema().real()[feature], number));
    return values;
  }
  Structure with(ComponentPtr component) const { return all_by_class(table).with(std::move(component)); }
  // Each pass takes the last one's sums as its guess.
  Statistics count(const Structure& structure, std::span<const Label> labels, size_t classes, int passes = 1) const {
    Statistics statistics = structure.widen(rows.count(labels, classes));
    for (; passes > 0; --passes)
      statistics = rows.count(labels, classes, structure.summing(statistics, rows.background().rounding));
    return statistics;
  }

  PlainTable plain;
  Table table;
  Collective alone;
  Shards rows;
  std::vector<uint32_t> features;
};

double last_component_nats(const Structure& structure, const std::vector<double>& by_code) {
  const auto first = static_cast<ptrdiff_t>(structure.first_code(structure.components().size() - 1));
  return std::accumulate(by_code.begin() + first, by_code.end(), 0.0);
}

// Minus the log of Student's density at `gap` from its centre, by Gauss's elimination.
double student_nats(std::vector<double> gap, std::vector<double> shape, double freedom) {
  const size_t size = gap.size();
  double log_determinant = 0;
  double square = 0;
  for (size_t i = 0; i < size; ++i) {
    const double pivot = shape[i * size + i];
    log_determinant += std::log(pivot);
    square += gap[i] * gap[i] / pivot;
    for (size_t below = i + 1; below < size; ++below) {
      const double factor = shape[below * size + i] / pivot;
      gap[below] -= factor * gap[i];
      for (size_t j = i; j < size; ++j) shape[below * size + j] -= factor * shape[i * size + j];
    }
  }
  const double power = (freedom + static_cast<double>(size)) / 2;
  return log_gamma(freedom / 2) - log_gamma(power) + power * std::log1p(square / freedom) +
         (static_cast<double>(size) * std::log(freedom * std::numbers::pi) + log_determinant) / 2;
}

// Sends rows one by one, each by its Student predictive. All classes share the belief about the covariance.
class WishartCoder {
 public:
  WishartCoder(std::vector<double> scatter, double degrees, double mean_strength, size_t classes)
      : scatter_(std::move(scatter)), degrees_(degrees), strengths_(classes, mean_strength), means_(classes) {}

  double send(std::vector<double> gap, size_t k) {
    const size_t size = gap.size();
    means_[k].resize(size);
    for (size_t i = 0; i < size; ++i) gap[i] -= means_[k][i];
    const double freedom = degrees_ - static_cast<double>(size) + 1;
    const double widening = 1 + 1 / strengths_[k];
    std::vector<double> shape = scatter_;
    for (size_t at = 0; at < shape.size(); ++at) {
      shape[at] *= widening / freedom;
      scatter_[at] += gap[at / size] * gap[at % size] / widening;
    }
    degrees_ += 1;
    strengths_[k] += 1;
    for (size_t i = 0; i < size; ++i) means_[k][i] += gap[i] / strengths_[k];
    return student_nats(gap, shape, freedom);
  }

 private:
  std::vector<double> scatter_;
  double degrees_;
  std::vector<double> strengths_;
  std::vector<std::vector<double>> means_;
};

// The prior is what the component's scatter holds beyond the rows' squares.
double shared_sequence_nats(const BellTable& data, const Record& saved, std::span<const Label> labels, size_t classes) {
  const size_t size = data.features.size();
  std::vector<double> prior(size * size);
  for (size_t i = 0; i < size; ++i) {
    prior[i * (size + 1)] = saved.at("scatter")[i * (size + 1)];
    for (size_t row = 0; row < labels.size(); ++row) prior[i * (size + 1)] -= std::pow(data.row(row)[i], 2);
  }
  WishartCoder coder(prior, saved.at("degrees")[0] - static_cast<double>(labels.size()), saved.at("mean_strength")[0],
                     classes);
  double nats = 0;
  for (size_t row = 0; row < labels.size(); ++row) nats += coder.send(data.row(row), labels[row]);
  return nats;
}

}  // namespace

TEST_CASE("classes with their own covariances cost the product of their Student predictives") {
  const size_t columns = GENERATE(2, 3, 7);
  const BellTable data(120, columns, 3);
  Structure structure =
      data.with(gaussians(data.table.schema(), data.features, INFINITY, data.rows.count(data.plain.labels, 3)));
  const Statistics statistics = data.count(structure, data.plain.labels, 3);
  if (GENERATE(false, true)) structure.refit(data.rows.background(), statistics, Refit::kThorough);
  const Record prior = structure.components().back()->save();
  std::vector<double> scatter = prior.at("scatter");
  for (size_t at = 0; at < scatter.size(); ++at) {
    if (at % columns > at / columns) scatter[at] = scatter[at % columns * columns + at / columns];
  }
  const double degrees = prior.at("strength")[0] + static_cast<double>(columns) - 1;
  std::vector<WishartCoder> coders(3, WishartCoder(scatter, degrees, prior.at("mean_strength")[0], 1));
  double nats = 0;
  for (size_t row = 0; row < data.table.rows(); ++row) nats += coders[data.plain.labels[row]].send(data.row(row), 0);
  CHECK(last_component_nats(structure, Costs(structure, statistics).codes) == Approx(nats).margin(1e-5));
}

TEST_CASE("a shared covariance costs the product of its Student predictives once refitted, and never less") {
  const size_t columns = GENERATE(3, 10);
  const size_t classes = GENERATE(2, 5);
  CAPTURE(columns, classes);
  const BellTable data(150, columns, classes);
  const Background& background = data.rows.background();
  Structure structure = data.with(shared_gaussian(data.rows, data.features));
  // What the length holds beyond the rows' densities.
  const auto surplus = [&](const std::vector<Label>& labels, size_t count, bool refit) {
    const Statistics statistics = data.count(structure, labels, count);
    if (refit) structure.refit(background, statistics, Refit::kStep);
    double nats = last_component_nats(structure, CodeLengths(background, structure, {structure, statistics}).nats);
    for (const ColumnBackground& column : background.columns) nats -= column.linear_nats;
    return nats - shared_sequence_nats(data, structure.components().back()->save(), labels, count);
  };
  const std::vector<Label> one_class(data.table.rows());
  const double price = surplus(one_class, 1, true);
  CHECK(price > 0);
  CHECK(price < 5 * static_cast<double>(columns + 1));
  CHECK(surplus(data.plain.labels, classes, false) > price + 1);
  CHECK(surplus(data.plain.labels, classes, true) == Approx(price).margin(1e-4));
  CHECK(surplus(one_class, 1, false) > price + 1);
}

TEST_CASE("Student's t costs a little more than the integral of likelihood times prior") {
  const BellTable data(40, 1, 1, 3);
  const Structure structure = data.with(students(data.table.schema(), data.features));
  const Record prior = structure.components().back()->save();
  const double rate = prior.at("rate")[0];
  const double strength = prior.at("strength")[0];
  const double freedom = prior.at("freedom")[0];
  const double log_peak = -student_nats({0}, {1}, freedom);
  std::vector<double> values;
  for (size_t row = 0; row < data.table.rows(); ++row) values.push_back(data.row(row)[0]);
  constexpr double kStep = 0.04;
  double integral = 0;
  for (int level = -100; level <= 100; ++level) {
    const double precision = std::exp(level * kStep);
    for (int place = -50; place <= 50; ++place) {
      const double mean = place * kStep;
      double logs = std::log(rate * precision) - rate * precision +
                    (std::log(strength * precision / 2 / std::numbers::pi) - strength * precision * mean * mean) / 2;
      for (const double value : values) {
        logs += log_peak + std::log(precision) / 2 -
                (freedom + 1) / 2 * std::log1p(precision * (value - mean) * (value - mean) / freedom);
      }
      integral += std::exp(logs) * kStep * kStep;
    }
  }
  const Statistics statistics = data.count(structure, data.plain.labels, 1, 20);
  const double surplus = last_component_nats(structure, Costs(structure, statistics).codes) + std::log(integral);
  CHECK(surplus > 0);
  CHECK(surplus < 0.6);
}

TEST_CASE("a joint Student's t costs more than the true distribution, but only by its parameters") {
  constexpr size_t kRows = 3000;
  const BellTable data(kRows, 3, 1, kFirstFreedom);
  const Schema& schema = data.table.schema();
  const Structure structure = data.with(gaussians(schema, data.features, kFirstFreedom, data.rows.background().total));
  double nats = last_component_nats(structure, Costs(structure, data.count(structure, data.plain.labels, 1, 12)).codes);
  for (const Column& column : schema.columns()) nats += kRows * std::log(column.scale.value().spread);
  const std::vector<std::vector<double>>& cells = data.plain.numbers;
  for (size_t row = 0; row < kRows; ++row)
    nats -= student_nats({cells[0][row], cells[1][row], cells[2][row]}, {1, 1, 1, 1, 2, 2, 1, 2, 3}, kFirstFreedom);
  CHECK(nats > 0);
  CHECK(nats < 9 * std::log(kRows) / 2 + 15);
}

TEST_CASE("scores with a covariance are the bivariate normal's or Student's, or its margin's, on every target") {
  const double freedom = GENERATE(double{INFINITY}, 4.0);
  const Table table =
      random_table({.rows = 150, .numbers = {Numbers::kNormal, Numbers::kNormal}, .missing = 0.2}).pack();
  const Schema& schema = table.schema();
  const std::vector<uint32_t> features = {schema.columns()[0].linear, schema.columns()[1].linear};
  const Statistics total = background_of(table).total;
  const Structure structure = all_by_class(table).with(gaussians(schema, features, freedom, total));
  Statistics statistics = structure.widen(total);
  state_gaussian(*structure.components().back(), 150, std::vector{0.5, -0.25}, std::vector{4.0, 1.2, 1.2, 1.0},
                 structure.own_sums(structure.components().size() - 1, statistics.of(0)));
  std::vector<double> truth;
  const double log_two_pi = std::log(2 * std::numbers::pi);
  for (size_t row = 0; row < table.rows(); ++row) {
    const double x = table.blocks()[0].number(schema.real()[features[0]], row) - 0.5;
    const double y = table.blocks()[0].number(schema.real()[features[1]], row) + 0.25;
    if (std::isinf(freedom)) {
      const double first = std::isnan(x) ? 0 : -(log_two_pi + x * x / 4) / 2 - std::log(2);
      const double deviation = std::isnan(x) ? 1 : 0.8;
      const double gap = (y - (std::isnan(x) ? 0 : 0.3 * x)) / deviation;
      truth.push_back(first + (std::isnan(y) ? 0 : -(log_two_pi + gap * gap) / 2 - std::log(deviation)));
    } else if (std::isnan(x)) {
      truth.push_back(std::isnan(y) ? 0 : -student_nats({y}, {1}, freedom));
    } else {
      truth.push_back(std::isnan(y) ? -student_nats({x}, {4}, freedom)
                                    : -student_nats({x, y}, {4, 1.2, 1.2, 1}, freedom));
    }
  }
  on_every_target([&] {
    std::vector<float> scores(table.rows());
    score_rows(table, structure.tables(statistics, Estimate::kPredictive), scores);
    CHECK(worst_error(scores, truth) < 1e-5);
  });
}

}  // namespace sortal::testing
