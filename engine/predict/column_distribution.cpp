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

std::unique_ptr<const ColumnDistribution> ColumnDistribution::of(const ColumnSet& set, size_t column) {
  const Column& layout = set.schema().columns()[column];
  if (layout.scale) return std::make_unique<NumericDistribution>(set, column);
  return std::make_unique<CategoricalDistribution>(set, column, layout.categories);
}

}  // namespace sortal
