#include "engine/model/marks.h"

#include <algorithm>
#include <cmath>

#include "engine/model/means.h"

namespace sortal {
namespace {

// A column in one class beside the same column in the whole table.
struct ColumnContrast {
  const ColumnSet& set;
  size_t k;
  std::span<const double> in_class = set.sums(k);
  std::span<const double> overall = set.sums({});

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
  Mark shift(const ColumnInfo& column, const CategoricalFeature& bins) const {
    Mark mark{&column, {}, column_mean(set, column.number, k), column_mean(set, column.number, {})};
    for (size_t bin = 0; bin < bins.values; ++bin) {
      mark.nats += gain(share(in_class, bins, bin), share(overall, bins, bin));
    }
    return mark;
  }
};

}  // namespace

std::vector<Mark> class_marks(const Model& model, size_t k, size_t most, ColumnUse use) {
  constexpr double kFaintestNats = 1e-3;
  std::vector<Mark> marks;
  for (const ColumnInfo& column : model.columns) {
    const ColumnSet* set = model.set_of(column);
    if (column.use != use || set == nullptr || !set->by_class(column.number)) continue;
    const ColumnContrast contrast{*set, k};
    const Column& layout = set->schema().columns()[column.number];
    const CategoricalFeature& feature = set->schema().categorical()[layout.categories];
    const double filled = contrast.in_class[feature.slot + feature.values];
    if (filled <= 0) continue;
    Mark mark = layout.scale ? contrast.shift(column, feature) : contrast.best_value(column, feature);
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
