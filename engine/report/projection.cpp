#include "engine/report/projection.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/base/cholesky.h"
#include "kernels/base/random.h"

namespace sortal {
namespace {

// Added to the variances within groups. Without it, a feature that is constant in them would squeeze each to a point.
constexpr double kDiscriminantRidge = 0.25;
constexpr double kLeastSeparation = 0.1;  // Variance between groups over that within. Less shows nothing.
constexpr double kLeastAxisVariance = 1e-6;
constexpr int kPowerSteps = 40;  // Where these do not settle a direction, its rivals are about as good.

double inner(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

// A symmetric matrix, of which only the lower triangle is filled.
struct Scatter {
  explicit Scatter(size_t features) : size(features), lower(features * features) {}

  std::vector<double> times(std::span<const double> vector) const {
    std::vector<double> product(size);
    for (size_t i = 0; i < size; ++i) {
      product[i] = inner({&lower[i * size], i + 1}, vector);
      for (size_t j = 0; j < i; ++j) product[j] += lower[i * size + j] * vector[i];
    }
    return product;
  }

  size_t size;
  std::vector<double> lower;
};

// Power iteration. Each eigenvector is taken out of the matrix once it is found.
std::vector<std::vector<double>> leading_directions(Scatter scatter, size_t most, double least_value) {
  std::vector<std::vector<double>> directions;
  Random random(1);
  while (directions.size() < most) {
    std::vector<double> direction(scatter.size);
    for (double& entry : direction) entry = random.uniform() - 0.5;
    double value = 1;
    for (int step = 0; step < kPowerSteps && value > 0; ++step) {
      direction = scatter.times(direction);
      value = std::sqrt(inner(direction, direction));
      for (double& entry : direction) entry /= value;
    }
    if (!(value > least_value)) break;
    add_outer_products(direction, scatter.size, -value, scatter.lower);
    directions.push_back(std::move(direction));
  }
  return directions;
}

// Fisher's first axes may spend themselves on a few groups that lie far off. This puts first the two in which most
// pairs of groups lie apart. `means` are whitened, and scaled by the roots of the groups' shares.
void put_clearest_first(std::vector<std::vector<double>>& directions, std::span<const double> means,
                        std::span<const double> shares) {
  if (directions.size() < 3) return;
  const size_t size = directions[0].size();
  std::vector<std::vector<double>> places(directions.size(), std::vector<double>(shares.size()));
  for (size_t axis = 0; axis < directions.size(); ++axis) {
    for (size_t k = 0; k < shares.size(); ++k) {
      if (shares[k] > 0)
        places[axis][k] = inner(directions[axis], means.subspan(k * size, size)) / std::sqrt(shares[k]);
    }
  }
  std::pair<size_t, size_t> best = {0, 1};
  double least = INFINITY;
  for (size_t y = 1; y < directions.size(); ++y) {
    for (size_t x = 0; x < y; ++x) {
      double overlap = 0;  // Bhattacharyya's coefficients of round normals.
      for (size_t k = 0; k < shares.size(); ++k) {
        for (size_t other = 0; other < k; ++other) {
          const double distance = std::hypot(places[x][k] - places[x][other], places[y][k] - places[y][other]);
          overlap += std::sqrt(shares[k] * shares[other]) * std::exp(-distance * distance / 8);
        }
      }
      if (overlap >= least) continue;
      least = overlap;
      best = {x, y};
    }
  }
  std::swap(directions[0], directions[best.first]);
  std::swap(directions[1], directions[best.second]);
}

}  // namespace

std::vector<MapProjection> project_rows(std::span<const double> cells, std::span<const size_t> groups,
                                        std::span<const double> weights, size_t most) {
  const size_t rows = groups.size();
  const size_t size = cells.size() / rows;
  const double total = std::reduce(weights.begin(), weights.end());
  std::vector<double> masses(*std::max_element(groups.begin(), groups.end()) + 1);
  std::vector<double> means(masses.size() * size);
  for (size_t row = 0; row < rows; ++row) masses[groups[row]] += weights[row];
  for (size_t row = 0; row < rows; ++row) {
    const double share = weights[row] / masses[groups[row]];
    for (size_t j = 0; j < size; ++j) means[groups[row] * size + j] += share * cells[row * size + j];
  }
  std::vector<double> residuals(cells.size());
  for (size_t row = 0; row < rows; ++row) {
    const double root = std::sqrt(weights[row] / total);
    for (size_t j = 0; j < size; ++j) {
      residuals[row * size + j] = root * (cells[row * size + j] - means[groups[row] * size + j]);
    }
  }
  for (size_t at = 0; at < means.size(); ++at) means[at] *= std::sqrt(masses[at / size] / total);
  Scatter within(size);
  add_outer_products(residuals, size, 1, within.lower);
  Scatter whole = within;
  add_outer_products(means, size, 1, whole.lower);

  // Fisher's axes are the principal components of the groups' means, once the spread within groups is made round.
  std::vector<double> padded = within.lower;
  for (size_t j = 0; j < size; ++j) padded[j * size + j] += kDiscriminantRidge;
  const Cholesky factor(padded, size);
  if (!factor.positive_definite()) return {};
  factor.solve_lower(means);
  Scatter between(size);
  add_outer_products(means, size, 1, between.lower);
  std::vector<std::vector<double>> directions = leading_directions(between, most, kLeastSeparation);
  for (double& mass : masses) mass /= total;
  put_clearest_first(directions, means, masses);
  for (std::vector<double>& direction : directions) factor.solve_upper(direction);
  const size_t discriminants = directions.size();
  if (discriminants == 1) {
    // What the first axis shows is taken out, or the second might repeat it.
    const std::vector<double> shown = within.times(directions[0]);
    const double variance = inner(shown, directions[0]);
    if (variance > kLeastAxisVariance) add_outer_products(shown, size, -1 / variance, within.lower);
  }
  for (auto& direction : leading_directions(within, 2 - std::min<size_t>(discriminants, 2), kLeastAxisVariance)) {
    directions.push_back(std::move(direction));
  }

  std::vector<MapProjection> axes;
  for (const std::vector<double>& direction : directions) {
    MapProjection axis{axes.size() < discriminants, std::vector<double>(rows), whole.times(direction)};
    for (size_t row = 0; row < rows; ++row) axis.places[row] = inner(direction, cells.subspan(row * size, size));
    const double variance = inner(direction, axis.correlations);
    for (size_t j = 0; j < size; ++j) {
      axis.correlations[j] /= std::sqrt(variance * whole.lower[j * size + j] + kLeastAxisVariance);
    }
    axes.push_back(std::move(axis));
  }
  return axes;
}

}  // namespace sortal
