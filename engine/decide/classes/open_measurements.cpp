#include "engine/decide/classes/open_measurements.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/decide/source.h"
#include "engine/decide/wording.h"
#include "kernels/base/option_spelling.h"

namespace sortal::decide {

OpenMeasurements::OpenMeasurements(const Predictor& predictor, const ClassProblem& problem, size_t depth)
    : predictor_(predictor), problem_(problem), open_(problem.measurements.size()) {
  const Schema& schema = predictor.model().shaping.schema();
  for (const Measurement& measurement : problem.measurements) {
    const ModelledColumn& column = predictor.column(measurement.name);
    measured_.push_back({&column,
                         schema.categorical()[schema.columns()[column.info->number].categories],
                         {{}, measurement.cost, 1, {}}});
  }
  if (depth > 1) refuse_linked_pairs();
}

void OpenMeasurements::refuse_linked_pairs() const {
  std::vector<std::string> linked;
  for (size_t first = 0; first < measured_.size() && linked.size() < 2; ++first) {
    linked.clear();
    for (const Measured& other : measured_) {
      if (predictor_.joint().are_joint(measured_[first].column->info->number, other.column->info->number))
        linked.push_back(other.column->info->name);
    }
  }
  if (linked.size() < 2) return;
  throw UsageError(
      fmt::format("a plan of several measurements takes them as independent within a class, and in this model {} are "
                  "not; use {}, give a cost for only one of them, or fit again with {}",
                  join_some(linked), spelled("depth", "1"), spelled("dependencies", "none")));
}

std::span<const Measurement* const> OpenMeasurements::in(const Block& block, const RowBelief& belief) {
  for (size_t i = 0; i < open_.size(); ++i) {
    Measured& measured = measured_[i];
    const bool missing = block.code(measured.feature, belief.row) == measured.feature.values;
    open_[i] = missing ? &problem_.measurements[i] : nullptr;
    // Where the class is certain, no result can matter.
    if (!missing || belief.members.size() < 2 || !predictor_.joint().is_joint(measured.column->info->number)) continue;
    predictor_.given_row(*measured.column, block, belief.row, belief.members, [&](const ColumnDistribution& column) {
      tabulate_results(column, problem_.classes, belief.members, measured.given_row);
    });
    open_[i] = &measured.given_row;
  }
  return open_;
}

}  // namespace sortal::decide
