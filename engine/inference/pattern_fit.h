// How well a model of categories fits the table of their patterns: G squared, and Pearson's statistic.
#pragma once

#include <optional>

#include "engine/inference/findings.h"
#include "engine/inference/plain_model.h"

namespace sortal {

class PatternCounts {
 public:
  // Of the complete rows. There are none if a column is numeric, or if the possible patterns are beyond counting.
  PatternCounts(const Table& rows, const Workers& workers);

  // Sets those figures, if there are counts. Under covariates, the classes count by their shares.
  void measure(const PlainModel& model, const Statistics& classes, LikelihoodFigures& figures) const;

 private:
  std::optional<Table> patterns_;  // Weighted by their counts.
  double possible_ = 1;
  Workers workers_;
};

}  // namespace sortal
