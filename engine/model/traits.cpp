#include "engine/model/traits.h"

#include <cmath>

#include "engine/model/means.h"

namespace sortal {

double Trait::in(const ColumnSet& set, std::optional<size_t> k) const {
  const Schema& schema = set.schema();
  const CategoricalFeature& feature = schema.categorical()[schema.columns()[column->number].categories];
  const std::span<const double> counts = set.sums(k).subspan(feature.slot);
  if (counts[feature.values] <= 0) return NAN;
  return value ? counts[*value] / counts[feature.values] : column_mean(set, column->number, k);
}

std::vector<Trait> traits_of(const ColumnInfo& column) {
  if (column.type != ColumnType::kCategorical) return {{&column, {}}};
  std::vector<Trait> traits;
  traits.reserve(column.values.size());
  for (size_t value = 0; value < column.values.size(); ++value) traits.push_back({&column, value});
  return traits;
}

}  // namespace sortal
