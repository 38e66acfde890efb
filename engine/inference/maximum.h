// Climbs the likelihood from one start, by the steps of search/em.h.
#pragma once

#include <optional>
#include <span>

#include "engine/inference/plain_model.h"
#include "search/meter.h"

namespace sortal {

// The rows of a fit by maximum likelihood.
struct LikelihoodRows {
  size_t size() const { return items.rows(); }
  size_t terms() const { return design ? design->schema().real().size() + 1 : 1; }
  // These must rise.
  LikelihoodRows gather(std::span<const uint32_t> rows) const;

  Table items;
  std::optional<Table> design = {};  // With covariates: the table of design.h. Both then have one block.
};

struct Maximum {
  Statistics classes;
  std::vector<double> coefficients = {};  // As in Regression. A start may have none.
  double fit = -INFINITY;                 // Of an E step under these parameters.
  double entropy = 0;
  bool converged = false;
};

struct Climb {
  double tolerance;  // Stop when a step gains less. It may be far below the rounding error of the likelihood.
  double most_steps;
  Workers workers = {};
};

// It ends early, but with a whole result, if the meter stops.
Maximum climb(const PlainModel& model, const LikelihoodRows& rows, Maximum start, const Climb& limits, Meter& meter);

}  // namespace sortal
