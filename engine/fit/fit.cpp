#include "engine/fit/fit.h"

#include <limits>
#include <utility>

#include "engine/system/stopwatch.h"
#include "kernels/buffer.h"
#include "kernels/simd_target.h"

namespace sortal {
namespace {

ColumnSet describe_classes(const Table& described, const Shards& rows, const FitResult& result) {
  const Shards columns(described, rows.processes(), rows.workers().count);
  Statistics statistics = columns.count(result.labels, result.model.classes());
  const Costs costs(columns.schema(), statistics.select(statistics.heavier_than(std::numeric_limits<double>::min())));
  Roles roles = message_length(columns.background(), costs, {Objective::kPartition, true}).roles;
  return {columns.background(), std::move(statistics), std::move(roles)};
}

}  // namespace

FitResult conclude_fit(const Dataset& data, const Shards& rows, SearchOptions options, SearchResult found,
                       bool tutored) {
  FitResult result;
  Model& model = result.model;
  model.columns = data.columns;
  model.message = options.message;
  model.shaping = {rows.background(), std::exchange(found.statistics, {}), std::exchange(found.roles, {})};

  const bool partition = options.message.objective == Objective::kPartition;
  const bool keep_labels = (partition || tutored) && !found.labels.empty();
  result.labels = std::exchange(found.labels, {});
  result.labels.resize(rows.local().rows());
  result.probability.resize(rows.local().rows());
  const ClassTables tables(rows.schema(), model.shaping.statistics, model.shaping.roles, Estimate::kPredictive);
  Buffer<float> fits(rows.local().rows());
  const RowResults pass{result.labels, result.probability, {fits.data(), rows.local().rows()}, keep_labels};
  result.labelled = rows.label(tables, pass);
  result.notable = pick_notable_rows(data, rows, tables, pass);
  result.score = score_partition(rows.background(), result.labelled, options.message.all_columns);
  result.mixture_nats = partition ? result.score.mixture_nats : found.length.total();
  if (!data.described.schema().columns().empty()) model.described = describe_classes(data.described, rows, result);

  result.options = std::move(options);
  result.options.start.reset();
  result.options.start_labels = std::vector<Label>();
  result.search = std::move(found);
  result.simd_target = simd_target();
  return result;
}

FitResult fit(const Dataset& data, SearchOptions options, Collective& processes, const SearchHooks& hooks) {
  const Stopwatch watch;
  const Shards rows(data.table, processes, options.threads);
  SearchResult found = search(rows, options, hooks);
  FitResult result = conclude_fit(data, rows, std::move(options), std::move(found));
  result.search_seconds = watch.seconds();
  return result;
}

}  // namespace sortal
