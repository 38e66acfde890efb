// The shapes that a numeric column takes from its background: as it stands, or with each bin's share changed.
#pragma once

#include "kernels/background/density.h"
#include "kernels/shape.h"

namespace sortal {

class BackgroundShape final : public NumericShape {
 public:
  // Both must outlive the shape.
  BackgroundShape(const NumericScale& scale, const NumericDensity& density, double mean);

  double log_probability(StandardCell cell) const override {
    return whole_.log_probability(cell.linear, cell.logarithm);
  }
  double up_to(double value) const override { return whole_.up_to(value); }
  double quantile(double share) const override { return whole_.quantile(share); }
  double mean() const override { return mean_; }

  // A value is its bin, with these probabilities, and then its place in that bin under the background.
  static std::shared_ptr<const NumericShape> by_bins(std::shared_ptr<const BackgroundShape> background,
                                                     std::span<const double> probabilities);

  // From any shape. Under bins it takes two random numbers: the place, and the bin.
  static double draw(const NumericShape& shape, Random& random);

 private:
  class Binned;

  const NumericScale* scale_;
  BackgroundDistribution whole_;
  double mean_;
  std::vector<double> edges_;  // The probability below each bin, and then 1.
};

}  // namespace sortal
