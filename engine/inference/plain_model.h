// The model of textbooks, which maximum likelihood fits: no prior, and every column by class in its plain code.
#pragma once

#include <optional>

#include "engine/model/model.h"
#include "search/options.h"

namespace sortal {

struct PlainModel {
  // Numbers are normal. Unless `form` is given, variances are VVI, and counts are Poisson if these classes would rather
  // send them so. Throws UsageError if there are too many columns for a covariance.
  PlainModel(const Background& settled, const Statistics& classes, std::optional<Variances> form);
  // That of a fit.
  PlainModel(const Background& settled, const ColumnSet& fitted);

  // Free parameters, without those of the gate.
  size_t parameters(size_t classes) const;
  // The part of the M step that makes variances equal.
  void constrain(Statistics& classes) const;
  // Whether a class is so small that its covariance can fit its rows by chance, with a likelihood that means nothing.
  bool is_spurious(const Statistics& classes) const;
  // From the fit of an E step under these classes, with densities in place of probabilities.
  double log_likelihood(const Statistics& classes, double fit) const;
  // The classes as a model holds them. The table's sums then give the means and variances that were fitted.
  ColumnSet column_set(Statistics classes) const;

  const Background* background;
  Structure structure;
  Variances variances = Variances::kVVI;
  std::vector<RealFeature> normal;  // The features that are normal, each by itself.
};

}  // namespace sortal
