#include "engine/predict/column_distribution.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/predict/categorical_distribution.h"
#include "engine/predict/numeric_distribution.h"

namespace sortal {

std::string quantile_name(double share) { return fmt::format("q{:02.0f}", 100 * share); }

size_t Answer::most_probable() const {
  return std::max_element(probabilities.begin(), probabilities.end()) - probabilities.begin();
}

Marginal PartSource::marginal(int32_t code) const {
  const auto [component, own] = set->structure.place(code);
  std::span<const double> sums = set->statistics.of(k);
  std::vector<double> magnified;
  if (set->likelihood) {
    // Against so many times the rows, a prior counts for nothing.
    for (const double sum : sums) magnified.push_back(sum * 0x1p32);
    sums = magnified;
  }
  return set->structure.components()[component]->marginal(own, set->structure.sums(component, sums));
}

bool in_background(std::span<const PartSource> parts, size_t column) {
  return std::none_of(parts.begin(), parts.end(), [&](const PartSource& part) { return part.set->by_class(column); });
}

std::unique_ptr<ColumnDistribution> ColumnDistribution::of(std::span<const PartSource> parts, size_t column,
                                                           bool ordered) {
  if (parts[0].set->schema().columns()[column].scale) return std::make_unique<NumericDistribution>(parts, column);
  return std::make_unique<CategoricalDistribution>(parts, column, ordered);
}

}  // namespace sortal
