#include "kernels/background/background.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/background/numeric.h"
#include "kernels/components/sparse/bags.h"
#include "kernels/families.h"
#include "kernels/simd/passes.h"

namespace sortal {

namespace {

// Weights are summed twice: roughly, to choose a grid, and then on that grid. A power of two hides the first
// sum's dependence on the order of rows.
double counts_grid(const Table& table, Collective& processes) {
  double weight = 0;
  for (const Block& block : table.blocks()) {
    if (block.weights().empty()) weight += static_cast<double>(block.rows());
    for (const double row_weight : block.weights()) weight += row_weight;
  }
  processes.sum({&weight, 1});
  return Rounding::grid(weight * 1.001);
}

// The largest weighted sum of squares that a feature of logarithms can have.
double logarithm_square_bound(const NumericScale& scale, double weight) {
  const double largest =
      std::max({-scale.standard_logarithm(scale.range.low), scale.standard_logarithm(scale.range.high), 1.0});
  return weight * largest * largest;
}

// For each of these columns: its extent over the rows of all processes.
std::vector<Extent> find_extents(const Table& table, std::span<const uint32_t> columns, Collective& processes,
                                 const Workers& workers) {
  std::vector<Extent> extents(columns.size());
  workers.loop(columns.size(), workers.count,
               [&](size_t i, int) { extents[i] = find_extent(table, table.schema().columns()[columns[i]]); });
  const std::vector<Extent> all = processes.concatenate(extents);
  for (size_t i = 0; i < all.size(); ++i) {
    Extent& extent = extents[i % columns.size()];
    extent = {std::min(extent.low, all[i].low), std::max(extent.high, all[i].high)};
  }
  return extents;
}

// For each column: its summary if it is numeric.
std::vector<NumericSummary> summarise_columns(const Table& table, double grid, Collective& processes,
                                              const Workers& workers) {
  const std::vector<Column>& columns = table.schema().columns();
  std::vector<uint32_t> numeric;
  for (uint32_t column = 0; column < columns.size(); ++column) {
    if (columns[column].scale) numeric.push_back(column);
  }
  if (numeric.empty()) return {};
  const std::vector<Extent> extents = find_extents(table, numeric, processes, workers);
  std::vector<NumericSummary> summaries(columns.size());
  // Several processes must add their profiles up in one order, so they take the columns one by one.
  workers.loop(numeric.size(), processes.size() == 1 ? workers.count : 1, [&](size_t i, int) {
    const Column& column = columns[numeric[i]];
    NumericProfile profile(table, column, extents[i], grid);
    if (processes.size() > 1) processes.sum(profile.sums());
    summaries[numeric[i]] = {column.scale.value(), profile};
  });
  return summaries;
}

void choose_flat_columns(Background& background) {
  const Schema& schema = *background.schema;
  std::vector<double> extra(background.columns.size(), std::numeric_limits<double>::infinity());
  for (size_t column = 0; column < extra.size(); ++column) {
    if (schema.columns()[column].scale) continue;
    const CategoricalFeature& feature = schema.categorical()[schema.columns()[column].categories];
    const double cells = background.total.of(0)[feature.slot + feature.values];
    extra[column] = cells * std::log(feature.values) - background.columns[column].nats;
  }
  std::vector<uint8_t> flat;
  background.flat_flag_nats = choose_marks(extra, background.flag_nats, flat);
  for (size_t column = 0; column < extra.size(); ++column) {
    background.columns[column].flat = flat[column] != 0;
    if (flat[column] != 0) background.columns[column].nats += extra[column];
  }
}

}  // namespace

Background settle_background(const Table& table, Collective& processes, const Workers& workers) {
  const Schema& schema = table.schema();
  const size_t columns = schema.columns().size();
  Background background;
  background.schema = table.shared_schema();
  background.rounding.counts = counts_grid(table, processes);

  std::vector<NumericSummary> summaries = summarise_columns(table, background.rounding.counts, processes, workers);
  for (const RealFeature& feature : schema.real()) {
    const NumericScale& scale = *schema.columns()[feature.column].scale;
    const double bound = feature.logarithm ? logarithm_square_bound(scale, background.rounding.counts / 4)
                                           : summaries[feature.column].square_bound;
    background.rounding.real.push_back(std::max(background.rounding.counts, Rounding::grid(bound)));
  }
  background.total = count_rows(table, {}, 1, background.rounding, workers);
  background.total.sum_over(processes, schema.sparse() != nullptr);
  background.row_total_nats = row_total_nats(table, background.rounding, processes);

  background.columns.resize(columns);
  for (size_t column = 0; column < columns; ++column) {
    const Column& layout = schema.columns()[column];
    if (layout.scale)
      background.columns[column] =
          numeric_background(schema, layout, std::move(summaries[column]), background.total.of(0));
  }
  // The background may also take any code that one class could.
  const Structure basic = basic_structure(background.schema);
  const CodeLengths codes(background, basic, Costs(basic, background.total));
  for (size_t column = 0; column < columns; ++column) {
    const Column& layout = schema.columns()[column];
    ColumnBackground& own = background.columns[column];
    own.nats = std::min(layout.scale ? own.nats : INFINITY, codes.nats[codes.best_choice(basic, column)]);
    if (layout.scale)
      own.within_bins_nats =
          kCodeChoiceNats + own.nats - bins_entropy(schema.categorical()[layout.categories], background.total.of(0));
  }
  for (size_t marked = 0; marked <= columns; ++marked) {
    const double counts[] = {static_cast<double>(marked), static_cast<double>(columns - marked)};
    background.flag_nats.push_back(code_nats(counts));
  }
  choose_flat_columns(background);
  return background;
}

}  // namespace sortal
