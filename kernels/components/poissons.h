// Counts that are Poisson within each class, with an exponential prior whose mean is the column's median.
#pragma once

#include "kernels/families.h"

namespace sortal {

// A code for every column that is Column::countable.
ComponentPtr poissons(const Schema& schema);

// The cell of a column of counts, or NaN.
inline double count_in(const Block& block, const RealFeature& feature, size_t row) {
  return std::nearbyint(block.schema().scale_of(feature).value_of(block.number(feature, row)));
}

// The cells of such a column in one class, and their sum in the column's own units.
struct CountSums {
  double cells, sum;
};
inline CountSums count_sums(ClassSums sums, const Schema& schema, const RealFeature& feature) {
  const NumericScale& scale = schema.scale_of(feature);
  const double* own = sums.table + feature.slot;
  return {std::max(own[0], 0.0), std::max(scale.centre * own[0] + scale.spread * own[1], 0.0)};
}

// As Component::add_common_parts(), for a column of counts: takes ln x! from each row.
void subtract_log_factorials(const Block& block, const RealFeature& feature, std::span<double> log_probabilities);

Family poissons_family();

}  // namespace sortal
