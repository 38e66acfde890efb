#include "engine/model/marks.h"

#include <algorithm>
#include <cmath>

namespace sortal {
namespace {

// A column in one class beside the same column in the whole table.
struct ColumnContrast {
  const Schema& schema;
  std::span<const double> in_class;
  std::span<const double> overall;

  static double share(std::span<const double> counts, const CategoricalFeature& feature, size_t value) {
    return counts[feature.slot + value] / counts[feature.slot + feature.values];
  }

  static double gain(double p, double q) { return p > 0 && q > 0 ? p * std::log(p / q) : 0; }

  // The value that is most over-represented, scored by the divergence of "this value or another".
  Mark best_value(const ColumnInfo& column, const CategoricalFeature& feature) const {
    Mark mark{&column, {}};
    size_t best = 0;
    for (size_t value = 0; value < feature.values; ++value) {
      const double p = share(in_class, feature, value);
      const double q = share(overall, feature, value);
      const double nats = p > q ? gain(p, q) + gain(1 - p, 1 - q) : 0;
      if (nats <= mark.nats) continue;
      mark = {&column, {}, p, q, nats};
      best = value;
    }
    mark.value = column.values[best];
    return mark;
  }

  // Numeric columns are compared by their bins, so that they rank fairly among categorical ones.
  Mark shift(const ColumnInfo& column, const Column& layout) const {
    const CategoricalFeature& bins = schema.categorical()[layout.categories];
    Mark mark{&column, {}, column_mean(schema, layout, in_class), column_mean(schema, layout, overall)};
    for (size_t bin = 0; bin < bins.values; ++bin) {
      mark.nats += gain(share(in_class, bins, bin), share(overall, bins, bin));
    }
    return mark;
  }
};

}  // namespace

double column_mean(const Schema& schema, const Column& layout, std::span<const double> sums) {
  const uint32_t slot = schema.real()[layout.linear].slot;
  const NumericScale& scale = *layout.scale;
  const double others = sums[slot] > 0 ? scale.value_of(sums[slot + 1] / sums[slot]) : 0;
  if (!scale.spike) return others;
  const double at_spike = ColumnContrast::share(sums, schema.categorical()[layout.flag], 1);
  return at_spike * *scale.spike + (1 - at_spike) * others;
}

std::vector<Mark> class_marks(const Model& model, size_t k, size_t most, ColumnUse use) {
  constexpr double kFaintestNats = 1e-3;
  std::vector<Mark> marks;
  for (const ColumnInfo& column : model.columns) {
    const ColumnSet* set = model.set_of(column);
    if (column.use != use || set == nullptr || set->roles[column.number] == kBackground) continue;
    const ColumnContrast contrast{set->schema(), set->statistics.of(k), set->background.total.of(0)};
    const Column& layout = set->schema().columns()[column.number];
    const CategoricalFeature& feature = set->schema().categorical()[layout.categories];
    const double filled = contrast.in_class[feature.slot + feature.values];
    if (filled <= 0) continue;
    Mark mark = layout.scale ? contrast.shift(column, layout) : contrast.best_value(column, feature);
    // A column that is mostly missing in the class says little about its rows.
    mark.nats *= filled / set->statistics.mass(k);
    if (mark.nats > kFaintestNats) marks.push_back(std::move(mark));
  }
  const auto end = marks.begin() + static_cast<ptrdiff_t>(std::min(most, marks.size()));
  std::partial_sort(marks.begin(), end, marks.end(), [](const Mark& a, const Mark& b) {
    return a.nats != b.nats ? a.nats > b.nats : a.column < b.column;
  });
  marks.erase(end, marks.end());
  return marks;
}

}  // namespace sortal
