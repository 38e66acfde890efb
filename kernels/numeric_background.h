// The distribution of a numeric column that ignores the classes.
#pragma once

#include <span>
#include <vector>

#include "kernels/numeric_profile.h"
#include "kernels/schema.h"

namespace sortal {

struct NumericDensity {
  size_t code = 0;  // Which of the column's codes is shortest for one class.
};

struct NumericBackground {
  double nats = 0;
  NumericDensity density;
  std::vector<double> code_nats;  // As in ColumnBackground.
};

// `total` is the statistics of all rows as one class, and `term_nats` the cost of each term of the schema for it.
NumericBackground settle_numeric(const Schema& schema, const Column& column, const NumericProfile& profile,
                                 std::span<const double> total, std::span<const double> term_nats);

}  // namespace sortal
