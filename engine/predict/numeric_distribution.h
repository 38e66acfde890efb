// A numeric column in each class: its spike, if it has one, and the shape of its other values.
// By class under the code of bins, a value is its bin and then its place in that bin under the background.
#pragma once

#include <optional>

#include "engine/predict/categorical_distribution.h"
#include "engine/predict/number_grid.h"
#include "engine/predict/numeric_shape.h"
#include "kernels/background/density.h"

namespace sortal {

class NumericDistribution final : public ColumnDistribution {
 public:
  NumericDistribution(const ColumnSet& set, size_t column);

  // Adds to each row's log-probability the part of its cell's that is the same in every class.
  void add_common_parts(const Block& block, std::span<double> log_probabilities) const;

  // These are for a column that is coded by class as normal or log-normal. The mean and deviation are standard ones.
  void set_class(size_t k, double mean, double deviation);
  const NumericShape& shape() const { return shapes_[0]; }
  const NumberGrid& grid() const { return grid_; }

  double value(const Block& block, size_t row) const override;
  double surprise(const Block& block, size_t row, std::span<const double> log_shares,
                  Memberships members) const override;
  Answer answer(Memberships members) const override;
  double best_guess(Memberships members) const override;
  double draw(size_t k, Random& random) const override;

 private:
  enum class Form : uint8_t { kInBackground, kByShape, kByBins };

  // Of a cell that is neither missing nor at the spike, unless `linear` is NaN.
  StandardCell standard_cell(const Block& block, size_t row) const;
  double common_part(const Block& block, size_t row) const;
  double spike_share(size_t k) const;
  double mean(Memberships members) const;
  double share_up_to(Memberships members, double value) const;
  double quantile(Memberships members, size_t likeliest, double share) const;
  // These two leave out the spike, but not its share.
  double up_to(size_t k, double value) const;
  double draw_apart_from_spike(size_t k, Random& random) const;

  const Schema* schema_;
  const Column* layout_;
  const NumericScale* scale_;
  Form form_;
  NumberGrid grid_;
  CategoricalDistribution bins_;
  std::optional<CategoricalDistribution> spike_;
  BackgroundDistribution background_;
  std::vector<double> edges_;           // The background's probability below each bin, and then 1.
  std::vector<double> log_bin_shares_;  // The logs of their differences.
  std::vector<NumericShape> shapes_;    // For each class.
  std::vector<double> means_;           // For each class, or one for all.
};

}  // namespace sortal
