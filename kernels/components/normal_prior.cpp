#include "kernels/components/normal_prior.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/base/errors.h"
#include "kernels/base/special_functions.h"

namespace sortal {
namespace {

// The vague prior. A narrower class has a smaller rate and, so that its mean may still lie anywhere, a smaller
// strength.
constexpr double kVagueStrength = 0.002;
constexpr double kVagueRate = 0.3;

// A stated prior's shape climbs from 1, which leaves each class's variance free, to one that all but shares it.
constexpr double kShapeStep = 4;
constexpr double kGreatestShape = 4096;
// Any closer, and the means would be those of the background, which says so more cheaply.
constexpr double kGreatestStrength = 2;
// The rung, and the orders of magnitude of the rate and the strength.
constexpr double kStatedNats = 5.5;

}  // namespace

double rounding_variance(const NumericScale& scale, bool logarithm, double mean) {
  const double step =
      logarithm ? scale.range.precision * std::exp(-scale.log_centre - mean * scale.log_spread) / scale.log_spread
                : scale.range.precision / scale.spread;
  const double float_step = (std::abs(mean) + 0.05) * 0x1p-22;
  const double grain = std::max(step, logarithm ? scale.log_grain : scale.grain);
  return (grain * grain + float_step * float_step) / 12;
}

NormalPrior::NormalPrior(const Schema& schema, const RealFeature& feature)
    : scale_(&schema.scale_of(feature)), logarithm_(feature.logarithm) {
  make_vague();
}

void NormalPrior::make_vague() {
  const double narrowing = std::pow(logarithm_ ? scale_->log_width : scale_->width, 2);
  set(kVagueStrength * narrowing, 1, kVagueRate * narrowing);
  stated_ = false;
}

void NormalPrior::set(double strength, double shape, double rate) {
  stated_ = true;
  strength_ = strength;
  shape_ = shape;
  rate_ = rate;
  empty_nats_ = shape * std::log(rate) - log_gamma(shape) + std::log(strength) / 2;
}

NormalPrior::Posterior NormalPrior::posterior(const Moments& moments) const {
  constexpr double kBlurFading = 1.5;
  const double weight = std::max(moments.weight, 0.0);
  const double strength = strength_ + weight;
  const double mean = moments.sum / strength;
  const double rounding = rounding_variance(*scale_, logarithm_, mean);
  const double squares = std::max(moments.squares - moments.sum * mean, 0.0);
  // Once a class is a few steps wide, its variance holds the rounding already, and adding it again would cost bits on
  // every row. Fading at this rate keeps the length above the entropy of any distribution on the grid. The steps
  // of logarithms are uneven, so there it never fades.
  const double fading = weight * rounding * kBlurFading;
  const double blur = logarithm_ || weight == 0 ? rounding
                      : squares < 20 * fading   ? rounding * std::exp(-squares / fading)
                                                : 0;
  return {mean,     strength, shape_ + std::max(moments.count, 0.0) / 2, rate_ + (squares + weight * blur) / 2,
          rounding, blur};
}

double NormalPrior::Posterior::lowered() const {
  // By Poisson's summation formula, density times step sums over a grid to at most 1 + 2q + 2q^4 + 2q^9 + ...
  const double exponent = std::numbers::pi * std::numbers::pi * variance() / (6 * rounding);
  const double q = exponent < 20 ? std::exp(-exponent) : 0;
  // The uneven grid of logarithms can exceed that bound, but not what the blur costs a row in the message.
  return std::max(q > 0 ? std::log(1 + 2 * q + 2 * q * q * q * q / (1 - q)) : 0, blur / (2 * variance()));
}

double NormalPrior::nats(const Moments& moments) const {
  constexpr double kHalfLogTwoPi = 0.91893853320467274178;
  const Posterior after = posterior(moments);
  return after.shape * std::log(after.rate) - log_gamma(after.shape) + std::log(after.strength) / 2 - empty_nats_ +
         moments.count * kHalfLogTwoPi;
}

// Each class tells as much of the rate as the smaller of its own shape and the prior's.
double NormalPrior::price(double classes, double count) const {
  return stated_ ? kStatedNats + std::log1p(1 / (1 / (classes * shape_) + 2 / (count + 1))) / 2 : 0;
}

double NormalPrior::nats(std::span<const Moments> classes) const {
  double sum = 0;
  double count = 0;
  for (const Moments& moments : classes) {
    sum += nats(moments);
    count += moments.count;
  }
  return sum + price(static_cast<double>(classes.size()), count);
}

// EM for the strength. For the rate, EM's step is divided by the share of a class's variance that its own rows decide,
// since under a strong prior it would crawl.
void NormalPrior::step(std::span<const Moments> classes) {
  double precision = 0;
  double spread = 0;
  double count = 0;
  double rounding = INFINITY;
  for (const Moments& moments : classes) {
    const Posterior after = posterior(moments);
    precision += after.shape / after.rate;
    spread += 1 / after.strength + after.mean * after.mean * after.shape / after.rate;
    count += std::max(moments.count, 0.0);
    rounding = std::min(rounding, after.rounding);
  }
  const auto size = static_cast<double>(classes.size());
  const double own_share = (count + 1) / (count + 1 + 2 * shape_ * size);
  const double variance = (size / precision - (1 - own_share) * usual_variance()) / own_share;
  set(std::min(size / spread, kGreatestStrength), shape_,
      shape_ * std::max({variance, usual_variance() / 16, rounding}));
}

void NormalPrior::locate(const Moments& moments, std::vector<float>& point) const {
  const Posterior after = posterior(moments);
  point.push_back(static_cast<float>(std::asinh(after.mean / 4) * 4 / std::sqrt(2 * std::max(usual_variance(), 0.01))));
  point.push_back(static_cast<float>(std::log(after.variance()) / 2));
}

void NormalPrior::refit(std::span<const Moments> classes) {
  if (classes.size() == 1) return make_vague();
  const auto fitted = [&](NormalPrior prior, double shape, int steps) {
    prior.set(prior.strength_, shape, shape * prior.usual_variance());
    for (; steps > 0; --steps) prior.step(classes);
    return std::pair(prior.nats(classes), prior);
  };
  auto best = fitted(*this, shape_, stated_ ? 1 : 5);
  for (const double factor : {kShapeStep, 1 / kShapeStep}) {
    const double start = best.second.shape_;
    for (double shape = start * factor; shape >= 1 && shape <= kGreatestShape; shape *= factor) {
      const auto next = fitted(best.second, shape, 2);
      if (next.first >= best.first) break;
      best = next;
    }
    if (best.second.shape_ != start) break;
  }
  make_vague();
  if (best.first < nats(classes)) *this = best.second;
}

void NormalPrior::save(std::span<const NormalPrior> priors, Record& record) {
  std::vector<double>& shapes = record["shape"];
  std::vector<double>& rates = record["rate"];
  std::vector<double>& strengths = record["strength"];
  for (const NormalPrior& prior : priors) {
    shapes.push_back(prior.stated_ ? prior.shape_ : 0);
    rates.push_back(prior.rate_);
    strengths.push_back(prior.strength_);
  }
}

void NormalPrior::load(const Record& record, std::span<NormalPrior> priors) {
  const std::vector<double>& shapes = recorded(record, "shape", priors.size());
  const std::vector<double>& rates = recorded(record, "rate", priors.size());
  const std::vector<double>& strengths = recorded(record, "strength", priors.size());
  for (size_t i = 0; i < priors.size(); ++i) {
    if (shapes[i] < 0 || rates[i] <= 0 || strengths[i] <= 0)
      throw InputError("the prior of a numeric column is not valid");
    if (shapes[i] > 0) priors[i].set(strengths[i], shapes[i], rates[i]);
  }
}

NormalScore NormalPrior::score(const Moments& moments, Estimate estimate) const {
  const Posterior after = posterior(moments);
  if (estimate == Estimate::kVariational) {
    const double variance = after.rate / after.shape;
    return {after.mean, variance, (digamma(after.shape) - std::log(after.rate)) / 2,
            (1 / after.strength + after.blur / variance) / 2};
  }
  if (estimate != Estimate::kLikelihood || moments.weight <= 0)
    return {after.mean, after.variance(), -std::log(after.variance()) / 2 - after.lowered()};
  // A class of one value has no variance of its own, and an unbounded likelihood.
  const double variance = std::max({moments.scatter() / moments.count, 2 * after.rounding, 1e-4 * after.variance()});
  return {moments.sum / moments.weight, variance, -std::log(variance) / 2};
}

std::vector<NormalScore> NormalPrior::scores(std::span<const Moments> classes, Scoring scoring) const {
  std::vector<NormalScore> scores;
  scores.reserve(classes.size());
  if (scoring.lean == 0) {
    for (const Moments& moments : classes) scores.push_back(score(moments, scoring.estimate));
    return scores;
  }
  Moments all{};
  for (const Moments& seed : classes)
    all = {all.count + seed.count, all.weight + seed.weight, all.sum + seed.sum, all.squares + seed.squares};
  const double centre = all.sum / (all.weight + 1e-9);
  const double variance =
      std::max(all.scatter(), 0.0) / (all.weight + 1e-9) + rounding_variance(*scale_, logarithm_, centre);
  for (const Moments& seed : classes)
    scores.push_back({centre + (seed.weight > 0 ? (seed.sum / seed.weight - centre) / scoring.lean : 0), variance, 0});
  return scores;
}

}  // namespace sortal
