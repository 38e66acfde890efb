// The normal-gamma prior of one real feature, which the classes share, and its posterior in one class.
#pragma once

#include "kernels/component.h"

namespace sortal {

// The sums of a feature in one class. Under heavy tails each value has a weight of its own; otherwise that is 1.
struct Moments {
  // From the table's three slots.
  static Moments of(const double* sums) { return {sums[0], sums[0], sums[1], sums[2]}; }

  double scatter() const { return squares - sum * sum / (weight + 1e-9); }
  // Whether EM may carry sums on this far: the class must keep a quarter of its weight and scatter.
  bool may_follow(const Moments& before) const {
    return weight >= before.weight / 4 && count >= before.count / 4 && scatter() >= before.scatter() / 4;
  }

  double count, weight, sum, squares;
};

// A class's score is log_scale - doubt - (z - mean)^2 / (2 variance), and the peak of a standard normal.
struct NormalScore {
  double mean, variance;
  double log_scale;  // -ln(deviation), or its expectation.
  double doubt = 0;  // What half the expected square gains from the uncertain mean and from rounding.
};

// The variance of one value's rounding, in standard units, for values near this mean.
double rounding_variance(const NumericScale& scale, bool logarithm, double mean);

// In standard units: precision ~ Gamma(shape, rate), and mean ~ N(0, 1 / (strength * precision)).
class NormalPrior {
 public:
  // Weak, and relative to the column's own spread. It is not stated, and costs nothing.
  NormalPrior(const Schema& schema, const RealFeature& feature);

  struct Posterior {
    // The variance of the normal that predictions use.
    double variance() const { return rate / shape * (1 + 1 / strength); }
    // How far its density must be lowered, so that the probabilities of coarsely written values sum to at most 1.
    double lowered() const;

    double mean, strength, shape, rate;
    double rounding;  // The variance of one value's rounding.
    double blur;      // The part of it that is added to each square, to keep tied values from collapsing a variance.
  };
  Posterior posterior(const Moments& moments) const;

  // The cost of one class, without the precision and the change of variable. It is 0 for an empty class.
  double nats(const Moments& moments) const;
  // What stating the prior costs, among so many classes and values.
  double price(double classes, double count) const;
  // The variance that it expects of a class.
  double usual_variance() const { return rate_ / shape_; }

  std::vector<NormalScore> scores(std::span<const Moments> classes, Scoring scoring) const;
  // As Component::locate().
  void locate(const Moments& moments, std::vector<float>& point) const;
  // Becomes the prior, stated or vague, under which these classes are shortest.
  void refit(std::span<const Moments> classes);

  // Three lists, with a number for each prior. A shape of 0 stands for the vague one.
  static void save(std::span<const NormalPrior> priors, Record& record);
  static void load(const Record& record, std::span<NormalPrior> priors);

 private:
  void set(double strength, double shape, double rate);
  void make_vague();
  NormalScore score(const Moments& moments, Estimate estimate) const;
  void step(std::span<const Moments> classes);
  double nats(std::span<const Moments> classes) const;

  const NumericScale* scale_;
  bool logarithm_;
  bool stated_ = false;
  double strength_ = 0, shape_ = 0, rate_ = 0;
  double empty_nats_ = 0;
};

}  // namespace sortal
