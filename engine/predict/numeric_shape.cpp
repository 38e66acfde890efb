#include "engine/predict/numeric_shape.h"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>

#include "kernels/base/special_functions.h"
#include "kernels/families.h"

namespace sortal {
namespace {

// A count below zero is impossible. It costs this much for each step below, so that its row still has a score.
constexpr double kNegativeCountNats = 50;

double normal_quantile(double share) {
  using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * share, Policy());
}

}  // namespace

NumericShape::NumericShape(const Schema& schema, const Column& column, CodeKind kind, std::span<const double> sums)
    : scale_(&*column.scale), kind_(kind) {
  const RealFeature& feature = schema.real()[kind == CodeKind::kLogNormal ? column.logarithm : column.linear];
  if (kind == CodeKind::kPoisson) {
    mean_ = PoissonPosterior(schema, feature, &sums[feature.slot]).mean();
    class_constant_ = std::log(mean_);
    tabulate_counts();
    return;
  }
  const NormalPosterior posterior(schema, feature, &sums[feature.slot]);
  mean_ = posterior.mean;
  deviation_ = std::sqrt(posterior.variance());
  class_constant_ = posterior.log_peak();
  common_constant_ = std::log(scale_->range.precision / (feature.logarithm ? scale_->log_spread : scale_->spread));
}

void NumericShape::tabulate_counts() {
  const double reach = 8 * std::sqrt(mean_) + 12;
  first_count_ = std::max(0.0, std::floor(mean_ - reach));
  double probability = std::exp(first_count_ * class_constant_ - mean_ - log_gamma(first_count_ + 1));
  cumulative_.resize(static_cast<size_t>(std::min(mean_ + reach - first_count_, 1e4)));
  for (size_t i = 0; i < cumulative_.size(); ++i) {
    cumulative_[i] = (i == 0 ? 0 : cumulative_[i - 1]) + probability;
    probability *= mean_ / (first_count_ + static_cast<double>(i + 1));
  }
}

double NumericShape::class_part(StandardCell cell) const {
  if (kind_ == CodeKind::kPoisson) return (scale_->centre + scale_->spread * cell.linear) * class_constant_ - mean_;
  const double distance = ((kind_ == CodeKind::kLogNormal ? cell.logarithm : cell.linear) - mean_) / deviation_;
  return class_constant_ - distance * distance / 2;
}

double NumericShape::common_part(StandardCell cell) const {
  if (kind_ == CodeKind::kNormal) return common_constant_ - std::max(std::abs(cell.linear) / kLinearSpreads - 1, 0.0);
  if (kind_ == CodeKind::kLogNormal) return common_constant_ - scale_->log_centre - scale_->log_spread * cell.logarithm;
  const double count = std::round(scale_->value_of(cell.linear));
  return count < 0 ? count * kNegativeCountNats : -log_gamma(count + 1);
}

double NumericShape::up_to(double value) const {
  if (kind_ == CodeKind::kPoisson) {
    const double at = std::floor(value) - first_count_;
    return at < 0 ? 0 : at >= static_cast<double>(cumulative_.size()) ? 1 : cumulative_[static_cast<size_t>(at)];
  }
  return std::erfc((mean_ - standard(value)) / (deviation_ * std::numbers::sqrt2)) / 2;
}

double NumericShape::quantile(double share) const {
  if (kind_ == CodeKind::kPoisson) {
    return first_count_ +
           static_cast<double>(std::lower_bound(cumulative_.begin(), cumulative_.end(), share) - cumulative_.begin());
  }
  return value_of(mean_ + deviation_ * normal_quantile(share));
}

double NumericShape::standard(double value) const {
  if (kind_ == CodeKind::kNormal) return scale_->standard(value);
  return (std::log(std::max(value + scale_->log_shift, 1e-300)) - scale_->log_centre) / scale_->log_spread;
}

double NumericShape::value_of(double standard) const {
  if (kind_ == CodeKind::kNormal) return scale_->value_of(standard);
  return std::exp(scale_->log_centre + scale_->log_spread * standard) - scale_->log_shift;
}

void NumericShape::set_normal(double mean, double deviation) {
  mean_ = mean;
  deviation_ = deviation;
  class_constant_ = -std::log(deviation * std::sqrt(2 * std::numbers::pi));
}

double NumericShape::normal_mean() const {
  return value_of(kind_ == CodeKind::kNormal ? mean_ : mean_ + scale_->log_spread * deviation_ * deviation_ / 2);
}

}  // namespace sortal
