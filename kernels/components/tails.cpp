#include "kernels/components/tails.h"

#include <algorithm>
#include <cmath>

#include "kernels/base/special_functions.h"

namespace sortal {

HiddenScale::HiddenScale(double freedom, double dimensions) : freedom_(freedom), dimensions_(dimensions) {
  const double shape = (freedom + dimensions) / 2;
  log_scale_ = digamma(shape) - std::log(freedom / 2);
  entropy_ = shape - std::log(freedom / 2) + log_gamma(shape) + (1 - shape) * digamma(shape);
}

double ScaleSums::nats(double freedom) const {
  const double half = freedom / 2;
  return count * (log_gamma(half) - half * std::log(half)) - (half - 1) * log_scales + half * scales;
}

// With fewer than 2, a class could spend its narrow core on one tied value.
double ScaleSums::best_freedom() const {
  return count > 0 ? std::clamp(2 * gamma_shape((scales - log_scales) / count - 1), 2.0, kMostFreedom) : kFirstFreedom;
}

double freedom_nats(double count) { return 1 + std::log1p(count / 32) / 2; }

double gamma_shape(double gap) {
  gap = std::max(gap, 1e-12);
  return (3 - gap + std::sqrt((gap - 3) * (gap - 3) + 24 * gap)) / (12 * gap);
}

}  // namespace sortal
