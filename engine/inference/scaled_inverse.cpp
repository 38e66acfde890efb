#include "engine/inference/scaled_inverse.h"

#include <algorithm>
#include <array>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numeric>

#include "kernels/base/parallel.h"
#include "kernels/components/gaussian/ellipsoid.h"

namespace sortal {

ScaledInverse::ScaledInverse(std::vector<double> symmetric, size_t size) : inflation(size) {
  constexpr double kRidge = 1e-10;
  std::vector<double> scales(size);
  for (size_t i = 0; i < size; ++i) {
    const double diagonal = symmetric[i * (size + 1)];
    scales[i] = diagonal == 0 ? 1 : 1 / std::sqrt(std::abs(diagonal));
  }
  const auto rescale = [&](std::vector<double>& square) {
    for (size_t at = 0; at < square.size(); ++at) square[at] *= scales[at / size] * scales[at % size];
  };
  rescale(symmetric);
  for (size_t i = 0; i < size; ++i) symmetric[i * (size + 1)] += kRidge;
  const Cholesky factor(symmetric, size);
  positive_definite = factor.positive_definite();
  matrix = positive_definite ? factor.inverse() : sturdy_cholesky(symmetric, size).inverse();
  for (size_t i = 0; i < size; ++i) inflation[i] = matrix[i * (size + 1)];
  rescale(matrix);
}

std::vector<double> matrix_product(std::span<const double> left, std::span<const double> right, size_t size) {
  const size_t width = right.size() / size;
  std::vector<double> product(left.size() / size * width);
  if (width == 0) return product;
  // Some rows at a time, so that each row of `right` is fetched once for them all, and four terms to a store.
  constexpr size_t kRowsAtOnce = 16;
  const auto multiply_rows = [&](size_t first, size_t end) {
    for (size_t inner = 0; inner < size; inner += 4) {
      const auto line = [&](size_t i) { return &right[std::min(inner + i, size - 1) * width]; };
      const double *a = line(0), *b = line(1), *c = line(2), *d = line(3);
      for (size_t row = first; row < end; ++row) {
        std::array<double, 4> factors{};
        std::copy_n(&left[row * size + inner], std::min<size_t>(4, size - inner), factors.begin());
        double* __restrict sums = &product[row * width];
        for (size_t j = 0; j < width; ++j)
          sums[j] += (factors[0] * a[j] + factors[1] * b[j]) + (factors[2] * c[j] + factors[3] * d[j]);
      }
    }
  };
  team_workers().for_items(left.size() * width).for_runs(left.size() / size, kRowsAtOnce, multiply_rows);
  return product;
}

// N (N'N)^-1.
std::vector<double> inverse_transpose(std::span<const double> square, size_t size) {
  constexpr double kMostInflationOfInverse = 1e6;
  std::vector<double> products(size * size);
  add_outer_products(square, size, 1, products);
  const ScaledInverse inverse(std::move(products), size);
  if (!(std::ranges::max(inverse.inflation) < kMostInflationOfInverse)) return {};
  return matrix_product(square, inverse.matrix, size);
}

std::vector<double> sandwich(std::span<const double> outer, std::span<const double> inner, size_t size) {
  const size_t count = outer.size() / size;
  std::vector<double> transposed(outer.size());
  for (size_t at = 0; at < outer.size(); ++at) transposed[at % size * count + at / size] = outer[at];
  return matrix_product(matrix_product(outer, inner, size), transposed, size);
}

ColumnTest wald_test(std::string column, std::span<const double> estimates, std::vector<double> covariance) {
  ColumnTest test{std::move(column), NAN, estimates.size(), NAN};
  const auto finite = [](double value) { return std::isfinite(value); };
  if (estimates.empty() || !std::ranges::all_of(covariance, finite) || !std::ranges::all_of(estimates, finite))
    return test;
  const ScaledInverse inverse(std::move(covariance), estimates.size());
  test.statistic = std::max(sandwich(estimates, inverse.matrix, estimates.size())[0], 0.0);
  test.p_value = boost::math::gamma_q(static_cast<double>(estimates.size()) / 2, test.statistic / 2);
  return test;
}

}  // namespace sortal
