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

namespace {

// Against so many times the rows, a prior counts for nothing. Only the sums that this code reads are set, since a wide
// table asks for every column's. The result lasts until the thread's next call.
std::span<const double> magnified(std::span<const double> sums, const Structure& structure, int32_t code) {
  thread_local std::vector<double> room;
  room.resize(sums.size());
  const auto magnify = [&](size_t first, size_t count) {
    for (size_t slot = first; slot < first + count; ++slot) room[slot] = sums[slot] * 0x1p32;
  };
  const Schema& schema = structure.schema();
  const Code& read = structure.code(code);
  magnify(0, structure.components()[structure.place(code).component]->joint() ? sums.size() : 1);
  if (read.real != Column::kNone) magnify(schema.real()[read.real].slot, 3);
  if (read.categorical != Column::kNone)
    magnify(schema.categorical()[read.categorical].slot, schema.categorical()[read.categorical].values + 1);
  return room;
}

}  // namespace

Marginal PartSource::marginal(int32_t code) const {
  const auto [component, own] = set->structure.place(code);
  std::span<const double> sums = set->statistics.of(k);
  if (set->likelihood) sums = magnified(sums, set->structure, code);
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
