// The normal-inverse-Wishart prior from which the classes' means and covariances are drawn.
#pragma once

#include <span>
#include <vector>

#include "kernels/component.h"

namespace sortal {

// One class under some strength of the prior's mean. Matrices are lower triangles, stored as squares.
struct Scatter {
  double count = 0;
  double weight = 0;  // The count, with each row multiplied by its hidden scale.
  std::vector<double> mean;
  std::vector<double> matrix;
};

// The part of a scatter's cost that depends only on the sizes: n d ln(pi) / 2 and the multivariate gamma functions.
double wishart_size_nats(double degrees, double count, size_t size);

// Covariance ~ inverse-Wishart(degrees(), scatter), and mean ~ N(0, covariance / mean_strength).
struct WishartPrior {
  double degrees() const { return strength + static_cast<double>(size) - 1; }

  // The cost of one class, without the precisions and changes of variable.
  double nats(const Scatter& one) const;
  // What stating the prior costs, among so many classes and rows.
  double price(double classes, double count) const;
  // The class's scatter plus the prior's.
  std::vector<double> posterior(const Scatter& one) const;
  void set_scatter(std::vector<double> matrix);

  // A prior under which these classes are no longer. A thorough refit also tries other strengths, and the other form.
  WishartPrior refitted(std::span<const Scatter> classes, Refit depth) const;

  size_t size = 0;
  double strength = 2;  // As so many rows. A high one makes the classes share one covariance.
  double mean_strength = 0.05;
  bool full = false;  // Whether the scatter states correlations, or is diagonal.
  std::vector<double> scatter = {};
  double log_determinant = 0;
};

}  // namespace sortal
