#include "engine/analysis/plain_em.h"

#include <cmath>

namespace sortal {

bool has_converged(std::span<const double> fits, double tolerance) {
  constexpr size_t kFewestSteps = 4;
  return fits.size() >= kFewestSteps && std::abs(fits.back() - fits[fits.size() / 2 - 1]) < tolerance;
}

EmResult run_em(const EmRun& run, Statistics start) {
  EmResult result;
  result.last.statistics = std::move(start);
  std::vector<double> fits;
  while (!result.converged && fits.size() < run.most_steps) {
    const ClassTables tables(run.table.schema(), result.last.statistics, run.roles, run.estimate);
    result.last = expect_rows(run.table, tables, run.rounding, {}, run.workers);
    fits.push_back(result.last.fit);
    result.converged = has_converged(fits, run.tolerance);
  }
  return result;
}

}  // namespace sortal
