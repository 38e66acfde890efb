// The distribution of one column in one class, for predictions.
#pragma once

#include <memory>
#include <vector>

#include "kernels/base/random.h"
#include "kernels/rows/numeric_scale.h"

namespace sortal {

// A number as the packed table holds it: its standard value and, if the column has one, its standard logarithm.
struct StandardCell {
  double linear = 0;
  double logarithm = 0;
};

// Of a numeric column's values apart from its spike, in the column's own units.
class NumericShape {
 public:
  virtual ~NumericShape() = default;
  virtual double log_probability(StandardCell cell) const = 0;
  // The probability of a value up to this one, and its inverse for 0 < share < 1.
  virtual double up_to(double value) const = 0;
  virtual double quantile(double share) const = 0;
  virtual double mean() const = 0;
};

// A code that reads a categorical feature gives the first, and one that reads a real feature the second.
struct Marginal {
  std::vector<double> probabilities;
  std::shared_ptr<const NumericShape> shape = {};
};

// The log of the column's precision in standard units, which turns a density there into a probability.
class LogStep {
 public:
  LogStep(const NumericScale& scale, bool logarithm)
      : constant_(logarithm ? std::log(scale.range.precision / scale.log_spread) - scale.log_centre
                            : std::log(scale.range.precision / scale.spread)),
        slope_(logarithm ? scale.log_spread : 0) {}

  double at(double standard) const { return constant_ - (slope_ > 0 ? slope_ * standard : log_squeeze(standard)); }

 private:
  double constant_;
  double slope_;
};

// Normal or Student's t, on standard values or standard logarithms.
struct Bell {
  double mean = 0;
  double deviation = 1;
  double freedom = INFINITY;  // Student's degrees of freedom.
};

// The log of the density at the mean, in so many dimensions of deviation 1.
double log_bell_peak(double freedom, double dimensions);

// The scale must outlive these shapes. `lowered` is taken from the log of the density.
std::shared_ptr<const NumericShape> bell_shape(const NumericScale& scale, bool logarithm, Bell bell,
                                               double lowered = 0);

// Negative binomial, with variance mean + mean^2 / size. An infinite size gives the Poisson distribution.
std::shared_ptr<const NumericShape> count_shape(const NumericScale& scale, double mean, double size);

// ln x!. A count below zero is impossible, but gets a large, finite cost so that its row still has a score.
double count_nats(double count);

double standard_normal(Random& random);

}  // namespace sortal
