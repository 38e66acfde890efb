// EM that keeps its classes and roles, so that results can be compared class by class.
#pragma once

#include "kernels/simd/passes.h"

namespace sortal {

struct EmRun {
  const Table& table;
  const Rounding& rounding;
  const Roles& roles;
  Estimate estimate = Estimate::kLikelihood;
  double tolerance = 0;  // In nats.
  size_t most_steps = 0;
  Workers workers = {};
};

struct EmResult {
  Expectation last;
  bool converged = false;
};

// EM has converged when the later half of all its steps changed the fit by less than the tolerance. One step's gain
// would not do: EM can crawl for thousands of steps, each gaining less than the rounding error of the scores.
bool has_converged(std::span<const double> fits, double tolerance);

EmResult run_em(const EmRun& run, Statistics start);

}  // namespace sortal
