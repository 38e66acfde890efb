#include "kernels/families.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/base/special_functions.h"

namespace sortal {

namespace {

// The priors are weak, and relative to the column's own centre and spread. A narrower class has a smaller rate
// and, so that its mean may still lie anywhere, a smaller strength.
constexpr double kPriorStrength = 0.002;
constexpr double kPriorShape = 1;
constexpr double kPriorRate = 0.3;
constexpr double kPoissonPriorShape = 1;
constexpr double kBlurFading = 1.5;

const NumericScale& scale_of(const Schema& schema, const RealFeature& feature) {
  return *schema.columns()[feature.column].scale;
}

double squared_width(const NumericScale& scale, const RealFeature& feature) {
  return feature.logarithm ? scale.log_width * scale.log_width : scale.width * scale.width;
}

double poisson_prior_rate(const NumericScale& scale) { return kPoissonPriorShape / std::max(scale.centre, 1.0); }

}  // namespace

NormalPosterior::NormalPosterior(const Schema& schema, const RealFeature& feature, const double* sums) {
  const NumericScale& scale = scale_of(schema, feature);
  const double count = std::max(sums[0], 0.0);
  const double narrowing = squared_width(scale, feature);
  strength = kPriorStrength * narrowing + count;
  shape = kPriorShape + count / 2;
  mean = sums[1] / strength;
  const double step = feature.logarithm ? scale.range.precision *
                                              std::exp(-scale.log_centre - mean * scale.log_spread) / scale.log_spread
                                        : scale.range.precision / scale.spread;
  const double float_step = mean * 0x1p-22;
  rounding = (step * step + float_step * float_step) / 12;
  const double squares = std::max(sums[2] - sums[1] * mean, 0.0);
  // Once a class is a few steps wide, its variance holds the rounding already, and adding it again would cost bits on
  // every row. Fading at this rate keeps the length above the entropy of any distribution on the grid. The steps
  // of logarithms are uneven, so there it never fades.
  const double fading = count * rounding * kBlurFading;
  blur = feature.logarithm || count == 0 ? rounding
         : squares < 20 * fading         ? rounding * std::exp(-squares / fading)
                                         : 0;
  rate = kPriorRate * narrowing + (squares + count * blur) / 2;
}

double NormalPosterior::log_peak() const {
  // By Poisson's summation formula, density times step sums over a grid to at most 1 + 2q + 2q^4 + 2q^9 + ...
  const double exponent = std::numbers::pi * std::numbers::pi * variance() / (6 * rounding);
  const double q = exponent < 20 ? std::exp(-exponent) : 0;
  const double most = 1 + 2 * q + 2 * q * q * q * q / (1 - q);
  const double peak = -std::log(2 * std::numbers::pi * variance()) / 2;
  // The uneven grid of logarithms can exceed that bound, but not what the blur costs a row in the message.
  return peak - std::max(q > 0 ? std::log(most) : 0, blur / (2 * variance()));
}

PoissonPosterior::PoissonPosterior(const Schema& schema, const RealFeature& feature, const double* sums) {
  const NumericScale& scale = scale_of(schema, feature);
  shape = kPoissonPriorShape + std::max(scale.centre * sums[0] + scale.spread * sums[1], 0.0);
  rate = poisson_prior_rate(scale) + std::max(sums[0], 0.0);
}

double real_term_nats(const Schema& schema, const Term& term, const double* sums) {
  const RealFeature& feature = schema.real()[term.feature];
  if (term.family == Family::kPoisson) {
    static const double prior_log_gamma = log_gamma(kPoissonPriorShape);
    const PoissonPosterior posterior(schema, feature, sums);
    return posterior.shape * std::log(posterior.rate) - log_gamma(posterior.shape) + prior_log_gamma -
           kPoissonPriorShape * std::log(poisson_prior_rate(scale_of(schema, feature)));
  }
  static const double prior =
      kPriorShape * std::log(kPriorRate) - log_gamma(kPriorShape) + std::log(kPriorStrength) / 2;
  const NormalPosterior posterior(schema, feature, sums);
  const double narrowing = squared_width(scale_of(schema, feature), feature);
  const double own_prior = narrowing == 1 ? prior : prior + (kPriorShape + 0.5) * std::log(narrowing);
  return posterior.shape * std::log(posterior.rate) - log_gamma(posterior.shape) + std::log(posterior.strength) / 2 -
         own_prior + sums[0] * std::log(2 * std::numbers::pi) / 2;
}

}  // namespace sortal
