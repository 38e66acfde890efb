// The step to which a numeric column was written, found from its values alone.
#pragma once

#include <span>
#include <vector>

namespace sortal {

struct WeightedValue {
  double value = 0;
  double weight = 0;
};

// In rising order. `weights` is empty, or has one for each value.
std::vector<WeightedValue> distinct_values(std::span<const double> values, std::span<const double> weights);

// The coarsest decimal grid that holds nearly all the values, such as 0.1 or 25; failing that, their smallest gap.
// It needs two distinct values.
double precision_of(std::span<const WeightedValue> distinct);

}  // namespace sortal
