// Plans for the rows of a table under a class model.
#pragma once

#include <functional>
#include <vector>

#include "engine/decide/classes/open_measurements.h"

namespace sortal::decide {

// It holds working space, so each thread needs its own copy. The predictor and the problem must outlive it.
class RowPlanner {
 public:
  RowPlanner(const Predictor& predictor, const ClassProblem& problem, size_t depth, size_t max_steps);

  // Visits each row in turn. The table has one block.
  void plan(const Batch& batch, const std::function<void(const RowBelief&, const RowPlan&)>& visit);

 private:
  const Predictor& predictor_;
  OpenMeasurements open_;
  MeasurementPlanner planner_;
  std::vector<ClassWeight> weights_;
};

}  // namespace sortal::decide
