// Streams rows through a class model, and writes for each what to do and what to measure next.
#pragma once

#include "engine/decide/classes/measurement_planner.h"
#include "engine/decide/limits.h"
#include "engine/output/line_stream.h"
#include "engine/predict/predictor.h"

namespace sortal::decide {

struct RowPlanOptions {
  InputFiles input;
  size_t depth = 1;
  size_t max_steps = Limits{}.steps;
};

// The columns: row, any ID, class, action, expected_utility, measure, plan_utility, and gain_NAME for each measurement.
BatchSummary write_row_plans(const Predictor& predictor, const ClassProblem& problem, const RowPlanOptions& options,
                             OutputFile& file);

}  // namespace sortal::decide
