#include "engine/predict/background_shapes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sortal {

class BackgroundShape::Binned final : public NumericShape {
 public:
  Binned(std::shared_ptr<const BackgroundShape> background, std::span<const double> probabilities)
      : background_(std::move(background)), below_(background_->edges_.size()) {
    std::partial_sum(probabilities.begin(), probabilities.begin() + std::ssize(below_) - 1, below_.begin() + 1);
    for (double& share : below_) share /= below_.back();
    for (size_t bin = 0; bin + 1 < below_.size(); ++bin)
      log_ratios_.push_back(std::log(width(below_, bin) / width(background_->edges_, bin)));
  }

  double log_probability(StandardCell cell) const override {
    const std::vector<float>& cuts = background_->scale_->cuts;
    return background_->log_probability(cell) +
           log_ratios_[std::upper_bound(cuts.begin(), cuts.end(), static_cast<float>(cell.linear)) - cuts.begin()];
  }
  double up_to(double value) const override { return carry(background_->up_to(value), background_->edges_, below_); }
  double quantile(double share) const override {
    return background_->quantile(carry(share, below_, background_->edges_));
  }
  double mean() const override { return background_->mean(); }
  // The share of the values below this place in a drawn bin.
  double share_in_drawn_bin(double place, Random& random) const {
    const auto above = std::upper_bound(below_.begin() + 1, below_.end() - 1, random.uniform());
    return std::lerp(above[-1], *above, place);
  }

 private:
  static double width(const std::vector<double>& edges, size_t bin) {
    return std::max(edges[bin + 1] - edges[bin], 1e-15);
  }
  // To the same place in the same bin.
  static double carry(double share, const std::vector<double>& from, const std::vector<double>& to) {
    const size_t bin = std::upper_bound(from.begin() + 1, from.end() - 1, share) - from.begin() - 1;
    return to[bin] + (to[bin + 1] - to[bin]) * (share - from[bin]) / width(from, bin);
  }

  std::shared_ptr<const BackgroundShape> background_;
  std::vector<double> below_;
  std::vector<double> log_ratios_;
};

BackgroundShape::BackgroundShape(const NumericScale& scale, const NumericDensity& density, double mean)
    : scale_(&scale), whole_(scale, density), mean_(mean), edges_{0} {
  for (const float cut : scale.cuts) edges_.push_back(whole_.up_to(scale.value_of(cut)));
  edges_.push_back(1);
}

std::shared_ptr<const NumericShape> BackgroundShape::by_bins(std::shared_ptr<const BackgroundShape> background,
                                                             std::span<const double> probabilities) {
  return std::make_shared<Binned>(std::move(background), probabilities);
}

double BackgroundShape::draw(const NumericShape& shape, Random& random) {
  constexpr double kLeastDrawnShare = 1e-15;
  double share = random.uniform();
  if (const auto* binned = dynamic_cast<const Binned*>(&shape)) share = binned->share_in_drawn_bin(share, random);
  return shape.quantile(std::clamp(share, kLeastDrawnShare, 1 - kLeastDrawnShare));
}

}  // namespace sortal
