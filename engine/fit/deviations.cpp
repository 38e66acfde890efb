#include "engine/fit/deviations.h"

#include <algorithm>
#include <cmath>

#include "engine/model/means.h"

namespace sortal {

Statistics far_squares(const Dataset& data, std::span<const Label> labels, size_t classes, Collective& processes) {
  Statistics sums;
  for (size_t place = 0; place < data.columns.size(); ++place) {
    const ColumnInfo& column = data.columns[place];
    if (column.use != ColumnUse::kShapes && column.use != ColumnUse::kDescribed) continue;
    const Table& table = column.use == ColumnUse::kShapes ? data.table : data.described;
    const Column& layout = table.schema().columns()[column.number];
    if (!layout.scale) continue;
    const NumericScale& scale = *layout.scale;
    if (std::max(-scale.standard(scale.range.low), scale.standard(scale.range.high)) <= kLinearSpreads) continue;
    if (sums.classes() == 0) sums = Statistics(classes, data.columns.size());
    for (size_t number = 0; number < table.blocks().size(); ++number) {
      const Block& block = table.blocks()[number];
      const float* cells = block.cells<float>(table.schema().real()[layout.linear].offset);
      for (size_t row = 0; row < block.rows(); ++row) {
        const double squeezed = cells[row];
        if (!(std::abs(squeezed) > kLinearSpreads) || block.weight(row) == 0) continue;
        const double whole = (scale.value_of(squeezed) - scale.centre) / scale.spread;
        sums.of(labels[table.first_row(number) + row])[place] +=
            block.weight(row) * (whole * whole - squeezed * squeezed);
      }
    }
  }
  if (sums.classes() > 0) processes.sum(sums.values());
  return sums;
}

double column_deviation(const Model& model, const Statistics& far_squares, size_t place, std::optional<size_t> k) {
  const ColumnInfo& column = model.columns[place];
  const ColumnSet& set = *model.set_of(column);
  const Column& layout = set.schema().columns()[column.number];
  const NumericScale& scale = *layout.scale;
  const CategoricalFeature& bins = set.schema().categorical()[layout.categories];
  const double filled = set.sums(k)[bins.slot + bins.values];
  if (filled <= 1) return NAN;

  // Squares about the centre, in spreads. The real feature leaves out the spike.
  const double* sums = &set.sums(k)[set.schema().real()[layout.linear].slot];
  double squares = sums[2];
  for (size_t one = k.value_or(0); one < far_squares.classes() && one <= k.value_or(one); ++one) {
    squares += far_squares.of(one)[place];
  }
  const double mean = (mean_apart_from_spike(set, column.number, k) - scale.centre) / scale.spread;
  squares = std::max(squares - sums[0] * mean * mean, 0.0);
  if (scale.spike) {
    const double gap = (*scale.spike - scale.centre) / scale.spread - mean;
    squares += gap * gap * sums[0] * set.sums(k)[bins.slot + bins.values - 1] / filled;
  }
  return scale.spread * std::sqrt(squares / (set.likelihood ? filled : filled - 1));
}

}  // namespace sortal
