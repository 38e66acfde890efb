// The length of a numeric column when it ignores the classes, and the parts of its codes that no partition changes.
#pragma once

#include <span>
#include <vector>

#include "kernels/background/density.h"
#include "kernels/background/profile.h"
#include "kernels/rows/schema.h"

namespace sortal {

// All that the background needs of a column's profile.
struct NumericSummary {
  NumericSummary() = default;
  NumericSummary(const NumericScale& scale, const NumericProfile& profile);

  FittedDensity shape;  // The shorter of a curve and a histogram, with the ties.
  double squeeze = 0;
  double log_factorials = 0;
  double square_bound = 0;
};

struct NumericBackground {
  double nats = 0;
  std::vector<double> code_nats;  // As in ColumnBackground.
};

// `total` is the statistics of all rows as one class, and `term_nats` the cost of each term of the schema for it.
NumericBackground settle_numeric(const Schema& schema, const Column& column, const NumericSummary& summary,
                                 std::span<const double> total, std::span<const double> term_nats);

}  // namespace sortal
