#include "kernels/components/amounts/row_totals.h"

#include <map>

#include "kernels/components/poissons.h"
#include "kernels/rows/shards.h"

namespace sortal {
namespace {

double background_nats_of_counts(const std::vector<double>& counts, const std::vector<double>& weights) {
  if (counts.size() < 2) return counts.empty() ? 0 : std::log1p(counts[0]);
  const auto schema = std::make_shared<Schema>();
  schema->add_numeric(settle_scale({counts.front(), counts.back(), 1, true}, counts, weights));
  Block block(*schema, counts.size());
  block.set_numbers(0, counts);
  block.set_weights(weights);
  Table table(schema);
  table.append(std::move(block));
  Collective alone;
  return settle_background(table, alone, {}).columns[0].nats;
}

}  // namespace

RowTotals RowTotals::of(const Shards& rows, std::span<const Code> codes) {
  const Schema& schema = rows.schema();
  const double grid = rows.background().rounding.counts;
  double most_nats = 1;
  for (const Code& code : codes) most_nats += count_nats(schema.columns()[code.column].scale.value().range.high);
  const double nats_grid = Rounding::grid(most_nats * rows.background().total.mass(0));

  RowTotals found;
  std::map<double, double> weights;
  for (const Block& block : rows.local().blocks()) {
    std::vector<double> totals(block.rows());
    std::vector<double> logs(block.rows());
    for (const Code& code : codes) {
      const RealFeature& feature = schema.real()[code.real];
      subtract_log_factorials(block, feature, logs);
      for (size_t row = 0; row < totals.size(); ++row) totals[row] += count_in(block, feature, row);
    }
    for (size_t row = 0; row < totals.size(); ++row) {
      if (block.weight(row) <= 0 || std::isnan(totals[row])) continue;
      weights[totals[row]] += Rounding::to_grid(block.weight(row), grid);
      found.factorial_nats -= Rounding::to_grid(block.weight(row) * logs[row], nats_grid);
    }
  }
  rows.processes().sum({&found.factorial_nats, 1});
  std::vector<double> pairs;
  for (const auto& [total, weight] : weights) pairs.insert(pairs.end(), {total, weight});
  pairs = rows.processes().concatenate(std::move(pairs));
  weights.clear();
  for (size_t at = 0; at < pairs.size(); at += 2) weights[pairs[at]] += pairs[at + 1];
  for (const auto& [total, weight] : weights) {
    found.totals.push_back(total);
    found.weights.push_back(weight);
    found.shared_nats -= weight * count_nats(total);
  }
  found.shared_nats += background_nats_of_counts(found.totals, found.weights);
  return found;
}

}  // namespace sortal
