#include "kernels/components/amounts/gammas.h"

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

#include "kernels/base/errors.h"
#include "kernels/base/special_functions.h"
#include "kernels/components/offer.h"

namespace sortal {
namespace {

constexpr const char* kGamma = "gamma";
constexpr double kLeastGammaShape = 0.1;
constexpr double kMostGammaShape = 256;  // Beyond this it is a normal curve, and its scores lose digits as floats.
// Up to this shape, a density times the precision is at most a probability, however near 0 the class lies.
constexpr double kBluntGammaShape = 2;

// Amounts are u = (x + log_shift) / unit, so that ln u is log_spread times the standard logarithm.
double amount_unit(const NumericScale& scale) { return scale.centre + scale.log_shift; }

class GammaShape final : public NumericShape {
 public:
  GammaShape(const NumericScale& scale, double shape, double rate)
      : scale_(&scale),
        shape_(shape),
        rate_(rate),
        step_(scale, true),
        constant_(shape * std::log(rate) - log_gamma(shape) + std::log(scale.log_spread)) {}

  double log_probability(StandardCell cell) const override {
    const double logarithm = scale_->log_spread * cell.logarithm;
    return constant_ + shape_ * logarithm - rate_ * std::exp(logarithm) + step_.at(cell.logarithm);
  }
  double up_to(double value) const override {
    return boost::math::gamma_p(shape_, std::max(value + scale_->log_shift, 0.0) * rate_ / amount_unit(*scale_),
                                Policy());
  }
  double quantile(double share) const override { return value_at(boost::math::gamma_p_inv(shape_, share, Policy())); }
  double mean() const override { return value_at(shape_); }

 private:
  using Policy =
      boost::math::policies::policy<boost::math::policies::promote_double<false>,
                                    boost::math::policies::overflow_error<boost::math::policies::ignore_error>>;

  double value_at(double rate_times_amount) const {
    return rate_times_amount / rate_ * amount_unit(*scale_) - scale_->log_shift;
  }

  const NumericScale* scale_;
  double shape_, rate_;
  LogStep step_;
  double constant_;
};

// A class's rate has an exponential prior, with the mean shape / usual.
class Gammas final : public Component {
 public:
  // The features are logarithms.
  Gammas(const Schema& schema, std::span<const uint32_t> features)
      : Component(schema), shapes_(features.size(), 1), usuals_(features.size(), 1) {
    add_real_codes(features, kGamma, kGamma);
  }
  Gammas(const Schema& schema, const Record& record)
      : Gammas(schema, recorded_numbers(record, "features", schema.real().size())) {
    shapes_ = recorded(record, "shapes", codes_.size());
    usuals_ = recorded(record, "usual_amounts", codes_.size());
    for (uint32_t code = 0; code < codes_.size(); ++code) {
      if (shapes_[code] <= 0 || usuals_[code] <= 0 || !real_of(code).logarithm)
        throw InputError("its gamma distributions are not valid");
    }
  }

  const char* family() const override { return kGamma; }
  Record save() const override {
    return {{"features", saved_features()}, {"shapes", shapes_}, {"usual_amounts", usuals_}};
  }

  void add_costs(ClassSums sums, CodeList codes, double* costs) const override {
    for (const uint32_t code : codes) costs[code] += nats(code, amounts(code, sums));
  }
  double close(const Background& background, double classes, std::span<double> costs) const override {
    for (uint32_t code = 0; code < codes_.size(); ++code)
      costs[code] += stated_nats(background.total.of(0)[real_of(code).slot]) + stated_nats(classes);
    return Component::close(background, classes, costs);
  }
  ComponentPtr refit(const Background& /*background*/, const Classes& classes, Refit depth) const override {
    if (depth == Refit::kStep) return nullptr;
    auto fitted = std::make_shared<Gammas>(*this);
    for (uint32_t code = 0; code < codes_.size(); ++code) fitted->refit_column(code, classes);
    return fitted;
  }

  void compile(const Classes& classes, CodeList codes, ClassTables& tables) const override {
    const Estimate estimate = tables.scoring.estimate;
    for (const uint32_t code : codes) {
      const NumericScale& scale = scale_of(code);
      const double shape = shapes_[code];
      ClassTables::RealTerm& of_logarithm = tables.add_real(codes_[code].real, false);
      std::fill_n(of_logarithm.slope.begin(), classes.size(), static_cast<float>(shape * scale.log_spread));
      ClassTables::RealTerm& term = tables.add_real(schema().columns()[codes_[code].column].linear, false);
      for (size_t k = 0; k < classes.size(); ++k) {
        const auto [events, time] =
            posterior(code, amounts(code, classes[k]), estimate == Estimate::kLikelihood ? kTrace : 1);
        const double log_rate =
            (estimate == Estimate::kVariational ? digamma(events) : std::log(events)) - std::log(time);
        term.slope[k] = static_cast<float>(-events / time * scale.spread / amount_unit(scale));
        term.constant[k] =
            static_cast<float>(shape * log_rate - events / time - log_gamma(shape) + std::log(scale.log_spread));
        tables.discount_own(k, 1.5 / (classes[k].mass() + 1));
      }
    }
  }
  void locate(ClassSums sums, CodeList codes, std::vector<float>& point) const override {
    for (const uint32_t code : codes)
      point.push_back(static_cast<float>(std::sqrt(shapes_[code] / 2) * std::log(rate(code, sums))));
  }
  double parameters(CodeList codes) const override { return static_cast<double>(codes.size()); }

  Marginal marginal(uint32_t code, ClassSums sums) const override {
    return {{}, std::make_shared<GammaShape>(scale_of(code), shapes_[code], rate(code, sums))};
  }

 private:
  struct Amounts {
    double count, sum, logarithms;
  };
  Amounts amounts(uint32_t code, ClassSums sums) const {
    const NumericScale& scale = scale_of(code);
    const double* linear = sums.table + schema().real()[schema().columns()[codes_[code].column].linear].slot;
    const double count = std::max(linear[0], 0.0);
    // Standard values are floats, so a sum of amounts far below the median is known only so well.
    constexpr double kLeastMean = 1e-6;
    return {count, std::max(count + linear[1] * scale.spread / amount_unit(scale), kLeastMean * count),
            scale.log_spread * sums.table[real_of(code).slot + 1]};
  }
  // The rate is gamma, with this shape and rate of its own.
  std::pair<double, double> posterior(uint32_t code, const Amounts& own, double prior = 1) const {
    return {prior + own.count * shapes_[code], prior * usuals_[code] / shapes_[code] + own.sum};
  }
  double rate(uint32_t code, ClassSums sums) const {
    const auto [events, time] = posterior(code, amounts(code, sums));
    return events / time;
  }
  // Of the standard logarithms, whose density is log_spread * (rate u)^shape exp(-rate u) / Gamma(shape).
  double nats(uint32_t code, const Amounts& own) const {
    const double shape = shapes_[code];
    const auto [events, time] = posterior(code, own);
    return own.count * (log_gamma(shape) - std::log(scale_of(code).log_spread)) - shape * own.logarithms +
           events * std::log(time) - log_gamma(events) - std::log(usuals_[code] / shape);
  }

  void refit_column(uint32_t code, const Classes& classes) {
    std::vector<Amounts> all;
    double inverses = 0;
    double least_mean = INFINITY;
    for (size_t k = 0; k < classes.size(); ++k) {
      const Amounts own = amounts(code, classes[k]);
      if (own.count < 0.5) continue;
      all.push_back(own);
      inverses += own.count / own.sum;
      least_mean = std::min(least_mean, own.sum / own.count);
    }
    if (all.empty()) return;
    usuals_[code] = static_cast<double>(all.size()) / inverses;
    // No class may be narrower than the step between values.
    const double steps = least_mean * amount_unit(scale_of(code)) / scale_of(code).range.precision;
    shapes_[code] = least_between(kLeastGammaShape, std::clamp(steps * steps, kBluntGammaShape, kMostGammaShape),
                                  [&](double shape) {
                                    shapes_[code] = shape;
                                    double sum = 0;
                                    for (const Amounts& own : all) sum += nats(code, own);
                                    return sum;
                                  });
  }

  std::vector<double> shapes_;
  std::vector<double> usuals_;
};

std::vector<Proposal> propose_gammas(const Evidence& evidence) {
  if (evidence.structure.find(kGamma)) return {};
  const Schema& schema = evidence.structure.schema();
  std::vector<uint32_t> features;
  for (size_t number = 0; number < schema.columns().size(); ++number) {
    const Column& column = schema.columns()[number];
    if (!column.scale || column.logarithm == Column::kNone || column.countable) continue;
    // The sum of the values is known only if none is squeezed.
    const NumericScale& scale = *column.scale;
    if (std::max(scale.range.high - scale.centre, scale.centre - scale.range.low) <= kLinearSpreads * scale.spread &&
        evidence.structure.joint_code(number) == kBackground)
      features.push_back(column.logarithm);
  }
  return offer_if_shorter(evidence, "amounts", std::make_shared<Gammas>(schema, features));
}

}  // namespace

Family gammas_family() {
  return {kGamma, [](const Schema& schema, const Record& record) { return std::make_shared<Gammas>(schema, record); },
          propose_gammas};
}

}  // namespace sortal
