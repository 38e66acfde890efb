#include "kernels/background.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "kernels/length.h"
#include "kernels/passes.h"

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
  const auto size = [&](double x) {
    return std::abs(std::log(x + scale.log_shift) - scale.log_centre) / scale.log_spread;
  };
  const double largest = std::max({size(scale.range.low), size(scale.range.high), 1.0});
  return weight * largest * largest;
}

// For each column: its profile if it is numeric.
std::vector<std::optional<NumericProfile>> profile_columns(const Table& table, double grid, Collective& processes,
                                                           const Workers& workers) {
  const Schema& schema = table.schema();
  std::vector<std::optional<NumericProfile>> profiles(schema.columns().size());
  if (schema.real().empty()) return profiles;
  workers.loop(profiles.size(), workers.count, [&](size_t column, int) {
    const uint32_t linear = schema.columns()[column].linear;
    if (linear != Column::kNone) profiles[column].emplace(table, schema.real()[linear], grid);
  });
  for (std::optional<NumericProfile>& profile : profiles) {
    if (profile) processes.sum(profile->sums());
  }
  return profiles;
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

  const auto profiles = profile_columns(table, background.rounding.counts, processes, workers);
  for (const RealFeature& feature : schema.real()) {
    const NumericProfile& profile = *profiles[feature.column];
    const NumericScale& scale = *schema.columns()[feature.column].scale;
    const double bound =
        feature.logarithm ? logarithm_square_bound(scale, background.rounding.counts / 4) : profile.square_bound();
    background.rounding.real.push_back(std::max(background.rounding.counts, Rounding::grid(bound)));
  }
  background.total = count_rows(table, {}, 1, background.rounding, workers);
  processes.sum(background.total.values());

  const Costs costs(schema, background.total);
  background.columns.resize(columns);
  workers.loop(columns, schema.real().empty() ? 1 : workers.count, [&](size_t column, int) {
    const Column& layout = schema.columns()[column];
    if (!layout.scale) {
      background.columns[column] = {costs.terms[layout.codes[0].terms[0]], false, {}, {0.0}};
      return;
    }
    NumericBackground numeric = settle_numeric(schema, layout, *profiles[column], background.total.of(0), costs.terms);
    background.columns[column] = {numeric.nats, false, std::move(numeric.density), std::move(numeric.code_nats)};
  });

  for (size_t marked = 0; marked <= columns; ++marked) {
    const double counts[] = {static_cast<double>(marked), static_cast<double>(columns - marked)};
    background.flag_nats.push_back(code_nats(counts));
  }
  choose_flat_columns(background);
  return background;
}

}  // namespace sortal
