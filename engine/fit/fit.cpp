#include "engine/fit/fit.h"

#include <limits>
#include <utility>

#include "engine/model/means.h"
#include "engine/model/names.h"
#include "engine/system/stopwatch.h"
#include "engine/table/staging/memory_pages.h"
#include "kernels/base/buffer.h"
#include "kernels/simd/simd_target.h"

namespace sortal {
namespace {

// The system takes longer to supply new pages than a thread does to clear them, so all workers ask for some.
template <class Item>
void resize_on_fresh_pages(std::vector<Item>& items, size_t size, const Workers& workers) {
  items.reserve(size);
  workers.for_items(size / 4).for_runs(size, [&](size_t first, size_t end) {
    fetch_pages(std::as_writable_bytes(std::span(items.data() + first, end - first)));
  });
  items.resize(size);
}

ColumnSet describe_classes(const Table& described, const Shards& rows, const FitResult& result) {
  const Shards columns(described, rows.processes(), rows.workers().count);
  Statistics statistics = columns.count(result.labels, result.model.classes());
  const Costs costs(columns.schema(), statistics.select(statistics.heavier_than(std::numeric_limits<double>::min())));
  Roles roles = message_length(columns.background(), costs, {Objective::kPartition, true}).roles;
  ColumnSet set{columns.background(), std::move(statistics), std::move(roles)};
  measure_squeeze(set, columns, result.labels, false);
  return set;
}

}  // namespace

FitResult conclude_fit(const Dataset& data, const Shards& rows, SearchOptions options, SearchResult found,
                       bool tutored) {
  FitResult result;
  Model& model = result.model;
  model.columns = data.columns;
  model.message = options.message;
  model.allowed_dependencies = dependencies_name(options);
  model.shaping = {rows.background(), std::exchange(found.statistics, {}), std::exchange(found.roles, {}),
                   std::exchange(found.dependencies, {})};

  const bool partition = options.message.objective == Objective::kPartition;
  const bool keep_labels = (partition || tutored) && !found.labels.empty();
  result.labels = std::exchange(found.labels, {});
  resize_on_fresh_pages(result.labels, rows.local().rows(), rows.workers());
  resize_on_fresh_pages(result.probability, rows.local().rows(), rows.workers());
  const ClassTables tables = model.shaping.tables();
  Buffer<float> fits(rows.local().rows());
  const RowResults pass{result.labels, result.probability, {fits.data(), rows.local().rows()}, keep_labels};
  result.labelled = rows.label(tables, pass);
  measure_squeeze(model.shaping, rows, result.labels, !partition && !tutored);
  result.notable = pick_notable_rows(data, rows, tables, pass);
  result.score = score_partition(rows.background(), result.labelled, options.message.all_columns);
  if (!tutored) use_dependencies(result.score, rows, result.labels, model.classes(), options);
  result.dependent_pairs = find_dependent_pairs(rows, model.shaping, result.labels);
  result.mixture_nats = partition ? result.score.mixture_nats : found.length.total();
  if (!data.described.schema().columns().empty()) model.described = describe_classes(data.described, rows, result);

  result.options = std::move(options);
  result.options.start_labels = std::vector<Label>();
  result.search = std::move(found);
  result.simd_target = simd_target();
  return result;
}

FitResult fit(const Dataset& data, SearchOptions options, Collective& processes, const SearchHooks& hooks) {
  const Stopwatch watch;
  const Shards rows(data.table, processes, options.threads);
  SearchResult found = search_with_dependencies(rows, options, hooks);
  FitResult result = conclude_fit(data, rows, std::move(options), std::move(found));
  result.search_seconds = watch.seconds();
  return result;
}

}  // namespace sortal
