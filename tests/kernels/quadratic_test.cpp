// The vector loops of joint and heavy-tailed distributions against their scalar twins.
#include "kernels/simd/quadratic.h"

#include "kernels/base/cholesky.h"
#include "kernels/components/tails.h"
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
  const size_t inputs = GENERATE(1, 3, 4, 5, 8, 9, 33);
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

TEST_CASE("add_bell_scores and expect_scales equal their twins") {
  constexpr size_t kPairs = 150;
  const BellTerm term{-1.5F, 3, 0.25F, GENERATE(0.0F, 0.2F)};
  const HiddenScale hidden(5, 3);
  ScaledRows rows;
  rows.make_room(kPairs);
  std::vector<double> truth;
  for (size_t at = 0; at < kPairs; ++at) {
    const double square = rows.squares[at] = std::exp(0.1F * static_cast<float>(at) - 7);
    const double weight = rows.weights[at] = 1 / (1.0 + static_cast<double>(at % 7));
    const HiddenScale::Expected expected = hidden.at(square, std::log1p(square / 5));
    truth.insert(truth.end(), {weight * expected.scale, weight * expected.log_scale, weight * expected.nats});
  }
  std::vector<float> squares(rows.squares.begin() + kTileRows, rows.squares.begin() + 2 * kTileRows);
  squares[5] = NAN;
  for (const float square : squares) truth.push_back(2 + twin::bell_score(term, square));
  on_every_target([&] {
    expect_scales(hidden.term(), kPairs, Rounding::grid(1e4), rows);
    std::vector<float> scores(kTileRows, 2);
    add_bell_scores(term, squares.data(), kTileRows, scores.data());
    std::vector<double> found;
    for (size_t at = 0; at < kPairs; ++at)
      found.insert(found.end(), {rows.scales[at], rows.log_scales[at], rows.nats[at]});
    found.insert(found.end(), scores.begin(), scores.end());
    CHECK(worst_error(found, truth) < 3e-6);
  });
}

TEST_CASE("turn_cells and add_weighted_rows give the weighted sums of a tile's cells") {
  const size_t size = GENERATE(1, 4, 35);
  const size_t width = whole_panels(size + 1);
  Random random(size);
  const std::vector<float> tile = normal_numbers<float>(size * kTileRows, random);
  const std::vector<TileWeight> weights = {{0.5, 0, 0}, {3, 17, 0}, {0.125, 63, 0}};
  std::vector<double> truth(width);
  for (const TileWeight& one : weights) {
    for (size_t i = 0; i <= size; ++i) truth[i] += 2 * one.weight * (i < size ? tile[i * kTileRows + one.row] : 1);
  }
  on_every_target([&] {
    std::vector<double> rows(kTileRows * width);
    std::vector<double> sums(width);
    turn_cells(tile.data(), size, 2, rows.data());
    add_weighted_rows(rows.data(), width, weights, Rounding::grid(100), sums.data());
    CHECK(worst_error(sums, truth) < 1e-12);
  });
}

TEST_CASE("Cholesky's factor equals its twin, and its solutions and inverse undo the matrix") {
  const size_t size = GENERATE(1, 2, 4, 7, 12, 33);
  CAPTURE(size);
  Random random(size);
  const std::vector<double> vectors = normal_numbers<double>(300 * size, random);
  std::vector<double> matrix(size * size);
  for (size_t at = 0; at < vectors.size() * size; ++at)
    matrix[at % matrix.size()] += vectors[at / size] * vectors[at / matrix.size() * size + at % size] / 300;
  const std::vector<double> lower = twin::cholesky(matrix, size);
  const std::vector<double> x = normal_numbers<double>(size, random);
  double log_determinant = 0;
  for (size_t i = 0; i < size; ++i) log_determinant += 2 * std::log(lower[i * (size + 1)]);
  on_every_target([&] {
    std::vector<double> summed(size * size);
    add_outer_products(vectors, size, 1.0 / 300, summed);
    const Cholesky factor(summed, size);
    REQUIRE(factor.positive_definite());
    CHECK(factor.log_determinant() == Approx(log_determinant).margin(1e-10));
    CHECK(worst_error(twin::project(factor.whitening(), twin::project(lower, x)), x) < 1e-10);
    std::vector<double> solved = twin::project(matrix, x);
    CHECK(worst_error(twin::project(factor.inverse(), solved), x) < 1e-10);
    factor.solve(solved);
    CHECK(worst_error(solved, x) < 1e-10);
    summed.back() = -1;
    CHECK_FALSE(Cholesky(summed, size).positive_definite());
  });
}

TEST_CASE("add_products equals its twin, and is the same to the bit in any order and any runs of the rows") {
  constexpr size_t kRows = 1000;
  const size_t size = GENERATE(1, 4, 5, 8, 13);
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
