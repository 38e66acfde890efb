// The joint normal or Student distribution of some real features within one class, in standard units, made ready for
// rows. In a row, NaN is a missing value, which is summed over exactly.
#pragma once

#include <memory>
#include <mutex>

#include "kernels/base/cholesky.h"
#include "kernels/component.h"
#include "kernels/simd/quadratic.h"

namespace sortal {

// Several threads may call one object. What only some callers need is worked out when they first ask.
class Covariance {
 public:
  // Rounding may have left the matrix not quite positive definite; its diagonal then grows until it is.
  Covariance(const std::vector<double>& lower, size_t size);

  size_t size() const { return factor_.size(); }
  const Cholesky& factor() const { return factor_; }
  const Projection& whitening() const;
  const std::vector<double>& precision() const;
  const std::vector<double>& precision_diagonal() const;

  // The distribution of a row's missing values given the others, but for its mean.
  struct Gap {
    std::vector<uint32_t> missing;
    Cholesky precision;

    double entropy() const;
  };
  Gap gap_in(std::span<const double> row) const;
  // Replaces the missing values by their conditional means.
  void fill(std::span<const double> mean, const Gap& gap, std::span<double> row) const;
  // The squared distance of a full row from the mean.
  double square(std::span<const double> mean, std::span<const double> row) const;

 private:
  Cholesky factor_;
  mutable std::once_flag has_whitening_, has_precision_;
  mutable Projection whitening_;
  mutable std::vector<double> precision_, precision_diagonal_;
};

// The factor of such a matrix alone.
Cholesky sturdy_cholesky(const std::vector<double>& lower, size_t size);

struct Ellipsoid {
  std::vector<double> mean;
  std::shared_ptr<const Covariance> covariance;  // Classes may share one.
  double log_scale = 0;                          // Minus half its log-determinant, or the expectation of that.
  double doubt = 0;  // What the expected square gains from the uncertain mean and from rounding.
};

// A tile's cells of some features, as the kernels take them. Each thread has one, which the next call overwrites.
struct JointTile {
  static JointTile& of(const Block& block, size_t start, std::span<const RealFeature> features);

  std::vector<double> row(size_t number) const;
  void set_row(size_t number, std::span<const double> values);

  size_t size = 0;
  std::vector<float> cells;  // [feature][row]
  bool incomplete[kTileRows] = {};
};

// What a component needs to sum products of these features exactly.
double products_grid(const Rounding& rounding, std::span<const Code> codes);

// Adds `weight` times the covariance of a row's missing values to the sums of products.
void add_gap_products(const Covariance::Gap& gap, double weight, double grid, double* sums);

// About the share of the rows that lack a number in one of the features.
double missing_share(const Background& background, std::span<const RealFeature> features);

std::shared_ptr<const TileScorer> ellipsoid_scorer(std::vector<RealFeature> features, std::vector<Ellipsoid> classes,
                                                   double freedom);

std::unique_ptr<const Conditionals> ellipsoid_conditionals(const Schema& schema, std::vector<RealFeature> features,
                                                           std::vector<Ellipsoid> classes, double freedom);

// The classes of such an object.
const std::vector<Ellipsoid>& ellipsoids_of(const Conditionals& conditionals);

}  // namespace sortal
