// The negative binomial distribution of a given size r: P(x) = C(x + r - 1, x) p^r (1 - p)^x, with a beta prior on p.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/base/special_functions.h"
#include "kernels/simd/class_tables.h"

namespace sortal {

class Dispersion {
 public:
  static constexpr double kLeastSize = 0.02;
  static constexpr double kMostSize = 1e4;

  // The prior of a class's mean is vague, and lies around `usual_mean` whatever the size.
  Dispersion(double size, double usual_mean)
      : size_(size),
        alpha_(1 + size / usual_mean),
        beta_(1 + usual_mean / size),
        empty_nats_(log_beta(alpha_, beta_)) {}

  double size() const { return size_; }
  // Of a class with so many counts and this sum of them, without the binomial coefficients.
  double nats(double counts, double sum) const { return empty_nats_ - log_beta(alpha_ + size_ * counts, beta_ + sum); }
  // ln C(x + r - 1, x) + ln x!
  double log_rising(double count) const { return log_gamma(std::max(count, 0.0) + size_) - log_gamma(size_); }
  double mean(double counts, double sum) const { return size_ * (beta_ + sum) / (alpha_ + size_ * counts); }

  struct Logs {
    double stop;  // ln p
    double more;  // ln (1 - p)
  };
  Logs logs(double counts, double sum, Estimate estimate) const {
    const double prior = estimate == Estimate::kLikelihood ? kTrace : 1;
    const double alpha = prior * alpha_ + size_ * counts;
    const double beta = prior * beta_ + sum;
    if (estimate != Estimate::kVariational) return {-std::log1p(beta / alpha), -std::log1p(alpha / beta)};
    return {digamma(alpha) - digamma(alpha + beta), digamma(beta) - digamma(alpha + beta)};
  }

 private:
  static double log_beta(double a, double b) { return log_gamma(a) + log_gamma(b) - log_gamma(a + b); }

  double size_, alpha_, beta_, empty_nats_;
};

}  // namespace sortal
