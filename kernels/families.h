// The distributions of a real feature within one class, under conjugate priors.
// `sums` points at the feature's three slots in the statistics of that class: count, sum, sum of squares.
#pragma once

#include "kernels/rows/schema.h"

namespace sortal {

// Normal-gamma, in standard units: precision ~ Gamma(shape, rate), and mean ~ N(mean, 1 / (strength * precision)).
struct NormalPosterior {
  NormalPosterior(const Schema& schema, const RealFeature& feature, const double* sums);

  // The variance of the normal that predictions use.
  double variance() const { return rate / shape * (1 + 1 / strength); }
  // The log of its density at the mean, lowered so that the probabilities of coarsely written values sum to at most 1.
  double log_peak() const;

  double mean = 0;
  double strength = 0;
  double shape = 0;
  double rate = 0;
  double rounding = 0;  // The variance of one value's rounding.
  double blur = 0;      // The part of it that is added to each square, to keep tied values from collapsing a variance.
};

// The Poisson mean, in the column's own units, is Gamma(shape, rate).
struct PoissonPosterior {
  PoissonPosterior(const Schema& schema, const RealFeature& feature, const double* sums);

  double mean() const { return shape / rate; }

  double shape = 0;
  double rate = 0;
};

// The cost of a normal or Poisson term in one class, without the parts that are a sum over rows whatever their
// class: the precision, the change of variable, and ln x!. It is 0 for an empty class.
double real_term_nats(const Schema& schema, const Term& term, const double* sums);

}  // namespace sortal
