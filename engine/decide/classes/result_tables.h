// The probability of each result of a measurement, in some of the parts.
#pragma once

#include "engine/decide/classes/measurement_planner.h"
#include "engine/predict/column_distribution.h"

namespace sortal::decide {

// Sets the measurement's values, and fills the rows of `members`, out of so many parts. A number's values are ranges
// that resolve each of the members wherever it lies.
void tabulate_results(const ColumnDistribution& column, size_t parts, Memberships members, Measurement& measurement);

}  // namespace sortal::decide
