// The products of some real features over all rows, plus the scatter of an inverse-Wishart prior that suits them.
// Missing values count as one normal distribution of all rows expects them, whatever the class. That bounds the length.
#pragma once

#include "kernels/components/gaussian/ellipsoid.h"

namespace sortal {

struct TotalScatter {
  TotalScatter(const Shards& rows, std::span<const uint32_t> real_features);
  TotalScatter(const Schema& schema, const Record& record);
  Record save() const;

  // A tile of rows, with its missing values filled.
  const JointTile& filled_tile(const Block& block, size_t start) const;

  std::vector<uint32_t> numbers;
  std::vector<RealFeature> features;
  std::vector<double> matrix;  // The lower triangle, stored as a square.
  Cholesky factor;
  double degrees = 0;     // The prior's, plus the rows.
  double nats = 0;        // The parts of the length that no classes change.
  double incomplete = 0;  // About the share of the rows that miss a value.

 private:
  void set_features(const Schema& schema, std::span<const uint32_t> real_features);
  void choose_prior(double mass, std::span<const double> mean);

  std::vector<double> fill_mean_, fill_matrix_;  // Empty if no value is missing.
  std::shared_ptr<const Covariance> fill_;
};

}  // namespace sortal
