// The length of a numeric column when it ignores the classes, and the parts of its codes that no partition changes.
#pragma once

#include <numbers>
#include <span>
#include <vector>

#include "kernels/background/background.h"
#include "kernels/background/density.h"
#include "kernels/background/profile.h"

namespace sortal {

// All that the background needs of a column's profile.
struct NumericSummary {
  NumericSummary() = default;
  NumericSummary(const NumericScale& scale, const NumericProfile& profile);

  FittedDensity shape;  // The shorter of a curve and a histogram, with the ties.
  double squeeze = 0;
  double log_factorials = 0;
  double square_bound = 0;
  std::vector<double> count_weights;
};

// The column's density and its fixed parts, with the length of that density alone. `total` is the statistics of all
// rows.
ColumnBackground numeric_background(const Schema& schema, const Column& column, NumericSummary summary,
                                    std::span<const double> total);

// The shortest that the column's bins can be under any one distribution.
double bins_entropy(const CategoricalFeature& bins, std::span<const double> total);

// What a numeric column pays to say which code it takes.
inline constexpr double kCodeChoiceNats = 2 * std::numbers::ln2;

}  // namespace sortal
