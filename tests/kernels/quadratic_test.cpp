// The vector loops of joint and heavy-tailed distributions against their scalar twins.
#include "kernels/simd/quadratic.h"

#include "kernels/simd/scalar_twins.h"
#include "tests/kernels/checks.h"

namespace sortal::testing {
namespace {

template <class Number>
std::vector<Number> normal_numbers(size_t count, Random& random) {
  std::vector<Number> numbers(count);
  for (Number& number : numbers) number = static_cast<Number>(draw_normal(random));
  return numbers;
}

std::vector<double> row_of_tile(const std::vector<float>& tile, size_t features, size_t row) {
  std::vector<double> cells(features);
  for (size_t i = 0; i < features; ++i) cells[i] = tile[i * kTileRows + row];
  return cells;
}

std::vector<double> lower_triangle(const std::vector<double>& sums, size_t size) {
  std::vector<double> lower;
  for (size_t i = 0; i < size; ++i) {
    for (size_t j = 0; j <= i; ++j) lower.push_back(sums.at(product_place(i, j)));
  }
  return lower;
}

}  // namespace

TEST_CASE("project and squared_lengths equal their twins") {
  const size_t inputs = GENERATE(1, 3, 4, 9, 33);
  const size_t rows = GENERATE(1, 33, 64);
  const bool lower = GENERATE(false, true);
  CAPTURE(inputs, rows, lower);
  Random random(inputs);
  const size_t outputs = lower ? inputs : 1 + random.below(12);
  std::vector<double> matrix = normal_numbers<double>(outputs * inputs, random);
  for (size_t at = 0; at < matrix.size() && lower; ++at) matrix[at] *= at % inputs <= at / inputs ? 1 : 0;
  const Projection projection(matrix, inputs, lower);
  const std::vector<float> tile = normal_numbers<float>(inputs * kTileRows, random);
  const std::vector<float> centre = normal_numbers<float>(inputs, random);
  on_every_target([&] {
    std::vector<float> projected(whole_panels(outputs) * kTileRows);
    float squares[kTileRows];
    float plain_squares[kTileRows];
    project(projection, tile.data(), rows, projected.data());
    squared_lengths(&projection, tile.data(), centre, rows, squares);
    squared_lengths(nullptr, tile.data(), centre, rows, plain_squares);
    std::vector<double> found;
    std::vector<double> truth;
    for (size_t row = 0; row < rows; ++row) {
      const std::vector<double> cells = row_of_tile(tile, inputs, row);
      for (const double value : row_of_tile(projected, outputs, row)) found.push_back(value);
      for (const double value : twin::project(matrix, cells)) truth.push_back(value);
      found.insert(found.end(), {squares[row], plain_squares[row]});
      truth.insert(truth.end(), {twin::squared_length(matrix, cells, centre), twin::squared_length({}, cells, centre)});
    }
    CHECK(worst_error(found, truth) < 1e-5);
  });
}

TEST_CASE("log_one_plus and add_student_scores equal their twins, from tiny values to huge and missing ones") {
  const size_t rows = GENERATE(1, 17, 64);
  const StudentTerm term{0.7F, -0.2F, 1.01F, 3, -1.5F};
  std::vector<float> sizes(kTileRows);
  std::vector<float> cells(kTileRows);
  std::vector<double> true_logs;
  std::vector<double> true_scores;
  for (size_t row = 0; row < rows; ++row) {
    sizes[row] = std::exp(0.4F * static_cast<float>(row) - 12);
    cells[row] = row % 5 == 4 ? NAN : row % 2 == 0 ? sizes[row] : -sizes[row];
    true_logs.push_back(twin::log_one_plus(0.25, sizes[row]));
    true_scores.push_back(2 + twin::student_score(term, cells[row]));
  }
  on_every_target([&] {
    std::vector<float> logs = sizes;
    std::vector<float> scores(kTileRows, 2);
    log_one_plus(0.25F, rows, logs.data());
    add_student_scores(term, cells.data(), rows, scores.data());
    CHECK(worst_error(std::span(logs).first(rows), true_logs) < 1e-6);
    CHECK(worst_error(std::span(scores).first(rows), true_scores) < 3e-6);
  });
}

TEST_CASE("add_products equals its twin, and is the same to the bit in any order and any runs of the rows") {
  constexpr size_t kRows = 1000;
  const size_t size = GENERATE(1, 4, 5, 13);
  // Products of floats with few digits fall on a grid's ties most often.
  const double step = GENERATE(0x1p-17, 0x1p-30);
  const bool weighted = GENERATE(false, true);
  CAPTURE(size, step, weighted);
  const size_t width = whole_panels(size);
  const double grid = Rounding::grid(64 * kRows);
  Random random(size);
  std::vector<double> cells = normal_numbers<double>(kRows * width, random);
  for (double& cell : cells) cell = kTieBreaker * static_cast<float>(std::round(cell / step) * step);
  std::vector<double> weights(kRows, 1);
  for (double& weight : weights) weight = weighted ? Rounding::to_grid(random.uniform(), Rounding::grid(kRows)) : 1;

  const auto sums_in_order = [&](uint64_t seed, size_t run, bool scalar) {
    std::vector<const double*> vectors;
    std::vector<double> own;
    for (const size_t row : shuffled_rows(kRows, Random(seed))) {
      vectors.push_back(&cells[row * width]);
      own.push_back(weights[row]);
    }
    std::vector<double> sums(products_size(size));
    for (size_t first = 0; first < kRows; first += run) {
      const auto some = std::span(vectors).subspan(first, std::min(run, kRows - first));
      scalar ? twin::add_products(some, &own[first], size, sums.data())
             : add_products(some, &own[first], size, grid, sums.data());
    }
    return lower_triangle(sums, size);
  };
  const std::vector<double> truth = sums_in_order(1, kRows, true);
  on_every_target([&] {
    const std::vector<double> found = sums_in_order(1, kRows, false);
    CHECK(worst_error(found, truth) < 1e-7);
    CHECK(worst_error(sums_in_order(2, kRows, false), found) == 0);
    CHECK(worst_error(sums_in_order(3, 7, false), found) == 0);
  });
}

}  // namespace sortal::testing
