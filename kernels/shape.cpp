#include "kernels/shape.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <numbers>

#include "kernels/base/random.h"
#include "kernels/base/special_functions.h"

namespace sortal {
namespace {

using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using Student = boost::math::students_t_distribution<double, InDoubles>;

class BellShape final : public NumericShape {
 public:
  BellShape(const NumericScale& scale, bool logarithm, Bell bell, double lowered)
      : scale_(&scale),
        logarithm_(logarithm),
        bell_(bell),
        step_(scale, logarithm),
        log_peak_(log_bell_peak(bell.freedom, 1) - std::log(bell.deviation) - lowered) {}

  double log_probability(StandardCell cell) const override {
    const double standard = logarithm_ ? cell.logarithm : cell.linear;
    const double square = std::pow((standard - bell_.mean) / bell_.deviation, 2);
    return log_peak_ + step_.at(standard) -
           (normal() ? square : (bell_.freedom + 1) * std::log1p(square / bell_.freedom)) / 2;
  }
  double up_to(double value) const override {
    const double z =
        ((logarithm_ ? scale_->standard_logarithm(value) : scale_->standard(value)) - bell_.mean) / bell_.deviation;
    return normal() ? std::erfc(-z / std::numbers::sqrt2) / 2 : cdf(Student(bell_.freedom), z);
  }
  double quantile(double share) const override {
    const double z = normal() ? -std::numbers::sqrt2 * boost::math::erfc_inv(2 * share, InDoubles())
                              : boost::math::quantile(Student(bell_.freedom), share);
    return scale_->value_of(bell_.mean + bell_.deviation * z, logarithm_);
  }
  // Student's t of a logarithm has no mean, so it is given that of its normal core.
  double mean() const override {
    return scale_->value_of(bell_.mean + (logarithm_ ? scale_->log_spread * bell_.deviation * bell_.deviation / 2 : 0),
                            logarithm_);
  }

 private:
  bool normal() const { return std::isinf(bell_.freedom); }

  const NumericScale* scale_;
  bool logarithm_;
  Bell bell_;
  LogStep step_;
  double log_peak_;
};

class CountShape final : public NumericShape {
 public:
  CountShape(const NumericScale& scale, double mean, double size) : scale_(&scale), mean_(mean), size_(size) {
    constexpr double kMostTabulated = 2e4;
    const double reach = 8 * std::sqrt(mean + mean * mean / size) + 12 + 12 * mean / size;
    first_ = std::max(0.0, std::floor(mean - reach));
    double probability = std::exp(of_count(first_));
    cumulative_.resize(static_cast<size_t>(std::min(mean + reach - first_, kMostTabulated)));
    for (size_t i = 0; i < cumulative_.size(); ++i) {
      const double count = first_ + static_cast<double>(i);
      cumulative_[i] = (i == 0 ? 0 : cumulative_[i - 1]) + probability;
      probability *= mean / (count + 1) * (1 + count / size) / (1 + mean / size);
    }
  }

  double log_probability(StandardCell cell) const override {
    return of_count(std::round(scale_->value_of(cell.linear)));
  }
  double up_to(double value) const override {
    const double at = std::floor(value) - first_;
    return at < 0 ? 0 : at >= static_cast<double>(cumulative_.size()) ? 1 : cumulative_[static_cast<size_t>(at)];
  }
  double quantile(double share) const override {
    return first_ +
           static_cast<double>(std::lower_bound(cumulative_.begin(), cumulative_.end(), share) - cumulative_.begin());
  }
  double mean() const override { return mean_; }

 private:
  double of_count(double count) const {
    if (std::isinf(size_)) return count * std::log(mean_) - mean_ - count_nats(count);
    return log_gamma(std::max(count, 0.0) + size_) - log_gamma(size_) - count_nats(count) -
           size_ * std::log1p(mean_ / size_) - count * std::log1p(size_ / mean_);
  }

  const NumericScale* scale_;
  double mean_;
  double size_;
  double first_ = 0;
  std::vector<double> cumulative_;  // From the count `first_` on.
};

}  // namespace

double count_nats(double count) {
  constexpr double kNatsBelowZero = 50;
  return count < 0 ? -count * kNatsBelowZero : log_gamma(count + 1);
}

double log_bell_peak(double freedom, double dimensions) {
  if (std::isinf(freedom)) return -dimensions / 2 * std::log(2 * std::numbers::pi);
  return log_gamma((freedom + dimensions) / 2) - log_gamma(freedom / 2) -
         dimensions / 2 * std::log(freedom * std::numbers::pi);
}

std::shared_ptr<const NumericShape> bell_shape(const NumericScale& scale, bool logarithm, Bell bell, double lowered) {
  return std::make_shared<BellShape>(scale, logarithm, bell, lowered);
}

std::shared_ptr<const NumericShape> count_shape(const NumericScale& scale, double mean, double size) {
  return std::make_shared<CountShape>(scale, mean, size);
}

double standard_normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log1p(-random.uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

}  // namespace sortal
