// Student's t as a normal whose precision is multiplied, for each value or row, by a hidden u ~ Gamma(v / 2, v / 2).
// Given a guess at the class, u has a gamma posterior. Sums that are weighted by its mean then bound the length.
#pragma once

#include "kernels/base/statistics.h"
#include "kernels/simd/quadratic.h"

namespace sortal {

inline constexpr double kFirstFreedom = 5;
inline constexpr double kMostFreedom = 64;

// The posterior of u, for a row of so many dimensions.
class HiddenScale {
 public:
  HiddenScale(double freedom, double dimensions);

  struct Expected {
    double scale;      // Of u,
    double log_scale;  // of ln u,
    double nats;       // and of what the row costs beyond its weighted square and the prior of u.
  };
  // `square` is the row's squared distance, and `log_ratio` is ln(1 + square / freedom).
  Expected at(double square, double log_ratio) const {
    const double log_scale = log_scale_ - log_ratio;
    return {(freedom_ + dimensions_) / (freedom_ + square), log_scale,
            log_ratio - entropy_ - dimensions_ / 2 * log_scale};
  }

  // For the same on many rows at once.
  ScaleTerm term() const { return {freedom_, dimensions_, log_scale_, entropy_}; }

 private:
  double freedom_, dimensions_;
  double log_scale_, entropy_;  // At distance 0.
};

struct ScaleSums {
  // The cost of the hidden scales under their prior.
  double nats(double freedom) const;
  // The degrees of freedom under which that is least.
  double best_freedom() const;

  double count = 0, scales = 0, log_scales = 0;
};

// What stating the degrees of freedom costs.
double freedom_nats(double count);

// The shape of the gamma distribution whose ln(mean) - mean(ln) is this gap, to within 1.5% (Minka, 2002).
double gamma_shape(double gap);

}  // namespace sortal
