#include "kernels/components/gaussian/wishart.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/base/special_functions.h"
#include "kernels/components/gaussian/ellipsoid.h"

namespace sortal {
namespace {

constexpr double kWeakestWishart = 2;
constexpr double kStrongestWishart = 32768;
constexpr double kWishartStep = 4;
constexpr double kStrongestMean = 2;

double count_in(std::span<const Scatter> classes) {
  double count = 0;
  for (const Scatter& one : classes) count += one.count;
  return count;
}

double total_nats(const WishartPrior& prior, std::span<const Scatter> classes) {
  double nats = prior.price(static_cast<double>(classes.size()), count_in(classes));
  for (const Scatter& one : classes) nats += prior.nats(one);
  return nats;
}

// EM would set the usual covariance to the inverse of the classes' mean precision. Under a strong prior that crawls, so
// its step is divided by the share that a class's own rows decide. The harmonic mean keeps the result positive.
// Returns the strength that EM would give the means.
double step_scatter(WishartPrior& prior, std::span<const Scatter> classes) {
  const size_t size = prior.size;
  const auto number = static_cast<double>(classes.size());
  std::vector<double> precision(size * size);
  double spread = 0;
  for (const Scatter& one : classes) {
    const Cholesky factor = sturdy_cholesky(prior.posterior(one), size);
    const double degrees = prior.degrees() + one.count;
    factor.add_inverse(degrees / number, precision);
    std::vector<double> white = one.mean;
    factor.solve_lower(white);
    for (const double value : white) spread += degrees * value * value + 1 / (prior.mean_strength + one.weight);
  }
  for (size_t i = 0; i < size && !prior.full; ++i) std::fill_n(&precision[i * size], i, 0.0);
  std::vector<double> scatter = sturdy_cholesky(precision, size).inverse();
  const double rows = count_in(classes) / number + 1;
  const double own_share = rows / (prior.degrees() + rows);
  for (size_t i = 0; i < scatter.size(); ++i)
    scatter[i] = (prior.degrees() * scatter[i] - (1 - own_share) * prior.scatter[i]) / own_share;
  prior.set_scatter(std::move(scatter));
  return std::min(number * static_cast<double>(size) / spread, kStrongestMean);
}

}  // namespace

double wishart_size_nats(double degrees, double count, size_t size) {
  double nats = count * static_cast<double>(size) * std::log(std::numbers::pi) / 2;
  std::vector<double> halves(2 * size);
  std::vector<double> signs(2 * size, 1);
  const std::vector<double> zeros(2 * size);
  for (size_t i = 0; i < size; ++i) {
    halves[i] = (degrees - static_cast<double>(i)) / 2;
    halves[size + i] = halves[i] + count / 2;
    signs[size + i] = -1;
  }
  return nats + weighted_log_gamma(halves.data(), zeros.data(), signs);
}

std::vector<double> WishartPrior::posterior(const Scatter& one) const {
  std::vector<double> matrix = one.matrix;
  for (size_t i = 0; i < matrix.size(); ++i) matrix[i] += scatter[i];
  return matrix;
}

void WishartPrior::set_scatter(std::vector<double> matrix) {
  scatter = std::move(matrix);
  log_determinant = sturdy_cholesky(scatter, size).log_determinant();
}

double WishartPrior::nats(const Scatter& one) const {
  const double after = sturdy_cholesky(posterior(one), size).log_determinant();
  return ((degrees() + one.count) * after - degrees() * log_determinant +
          static_cast<double>(size) * std::log1p(one.weight / mean_strength)) /
             2 +
         wishart_size_nats(degrees(), one.count, size);
}

// Each class tells as much of the usual covariance as the lesser of its rows and the prior's degrees. A variance is
// stated to that precision, and a correlation starts from a spread of 1 / sqrt(size).
double WishartPrior::price(double classes, double count) const {
  constexpr double kChoicesNats = 5;  // The form, the rung and the strength of the means.
  const auto columns = static_cast<double>(size);
  const double information = 1 / (1 / (classes * degrees()) + 1 / (count + 1));
  const double correlations = full ? columns * (columns - 1) / 2 : 0;
  return kChoicesNats + columns * (1.5 + std::log1p(information / 2) / 2) +
         correlations * (0.5 + std::log1p(information / columns) / 2);
}

WishartPrior WishartPrior::refitted(std::span<const Scatter> classes, Refit depth) const {
  using Fitted = std::pair<double, WishartPrior>;
  double next_mean_strength = mean_strength;
  const auto fitted = [&](WishartPrior prior, double new_strength, bool new_full, int steps) {
    const double before = prior.degrees();
    prior.strength = new_strength;
    prior.full = new_full;
    for (size_t i = 0; i < scatter.size(); ++i)
      prior.scatter[i] *= new_full || i % (size + 1) == 0 ? prior.degrees() / before : 0;
    for (; steps > 0; --steps) next_mean_strength = step_scatter(prior, classes);
    return Fitted(total_nats(prior, classes), std::move(prior));
  };
  const auto climb = [&](Fitted best) {
    for (const double factor : {kWishartStep, 1 / kWishartStep}) {
      const double start = best.second.strength;
      for (double rung = start * factor; rung >= kWeakestWishart && rung <= kStrongestWishart; rung *= factor) {
        Fitted next = fitted(best.second, rung, best.second.full, 1);
        if (next.first >= best.first) break;
        best = std::move(next);
      }
      if (best.second.strength != start) break;
    }
    return best;
  };
  Fitted best = fitted(*this, strength, full, depth == Refit::kThorough ? 3 : 1);
  const double own_mean_strength = next_mean_strength;
  if (depth == Refit::kThorough) {
    Fitted other = climb(fitted(best.second, full ? kWeakestWishart : std::max(strength, 8.0), !full, 3));
    best = climb(std::move(best));
    if (other.first < best.first) best = std::move(other);
  }
  best.second.mean_strength = own_mean_strength;
  return std::move(best.second);
}

}  // namespace sortal
