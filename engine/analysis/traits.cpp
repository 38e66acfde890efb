#include "engine/analysis/traits.h"

#include <cmath>

#include "engine/model/marks.h"

namespace sortal {

double Trait::in(const Schema& schema, std::span<const double> sums) const {
  const Column& layout = schema.columns()[column->number];
  const CategoricalFeature& feature = schema.categorical()[layout.categories];
  const double filled = sums[feature.slot + feature.values];
  if (filled <= 0) return NAN;
  return value ? sums[feature.slot + *value] / filled : column_mean(schema, layout, sums);
}

std::vector<Trait> traits_of(const ColumnInfo& column) {
  if (column.type != ColumnType::kCategorical) return {{&column, {}}};
  std::vector<Trait> traits;
  traits.reserve(column.values.size());
  for (size_t value = 0; value < column.values.size(); ++value) traits.push_back({&column, value});
  return traits;
}

}  // namespace sortal
