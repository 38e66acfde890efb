// The probability of each result of a measurement, in some of the classes.
#pragma once

#include <span>

#include "engine/decide/classes/measurement_planner.h"
#include "engine/predict/categorical_distribution.h"
#include "engine/predict/numeric_shape.h"

namespace sortal::decide {

// Fills the rows of `members`, out of `classes`. The measurement's number of values must be set.
void tabulate_codes(const CategoricalDistribution& distribution, size_t classes, Memberships members,
                    Measurement& measurement);

// A numeric column that is coded by class under a parametric code.
struct NumberByClass {
  NumberByClass(const ColumnSet& set, size_t column);

  // Sets the measurement's values to ranges that resolve each of `members` wherever it lies, and fills their rows.
  void tabulate(Memberships members, Measurement& measurement) const;

  std::vector<NumericShape> shapes;
  std::vector<double> spike_shares;
};

}  // namespace sortal::decide
