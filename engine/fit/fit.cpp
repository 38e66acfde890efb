#include "engine/fit/fit.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "engine/fit/claimed_rows.h"
#include "engine/fit/class_order.h"
#include "engine/fit/deviations.h"
#include "engine/fit/likelihood_fits.h"
#include "engine/model/means.h"
#include "engine/model/names.h"
#include "engine/system/stopwatch.h"
#include "engine/table/staging/memory_pages.h"
#include "kernels/base/buffer.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"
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
  Structure structure = paper_structure(described.shared_schema());
  structure.roles = message_length(columns.background(), structure, statistics, {Objective::kPartition, true}).roles;
  ColumnSet set{columns.background(), std::move(statistics), std::move(structure)};
  measure_squeeze(set, columns, result.labels, false);
  return set;
}

void note_cases(const Cases& cases, FitResult& result) {
  result.copies = cases.copies();
  if (cases.are_the_rows()) return;
  // Copies would make any pair seem surer than it is.
  result.dependent_pairs =
      find_dependent_pairs(cases.shards(), result.model.mixtures()[0],
                           cases.labels_of(result.model.is_joined() ? result.parts : result.labels));
}

FitResult fit_by_message(const Dataset& data, const Shards& rows, SearchOptions options, const SearchHooks& hooks) {
  const Cases cases(rows, counting_of(data), options);
  SearchResult found = cases.search(options, hooks);
  if (options.classes > 1 && options.message.objective == Objective::kMixture)
    claim_rows_for_empty_classes(rows, options.message, found);
  FitResult result = conclude_fit(data, rows, std::move(options), std::move(found));
  note_cases(cases, result);
  return result;
}

FitResult fit_by_likelihood(const Dataset& data, const Shards& rows, SearchOptions options, const SearchHooks& hooks) {
  LikelihoodFits fits(data, options, options.classes == 0, hooks);
  LikelihoodFit best = fits.fit(options.classes > 0 ? options.classes : fits.chosen().statistics.classes());
  ColumnSet set = fits.model().column_set(std::move(best.maximum.classes));
  options.variances = set.likelihood;
  SearchResult found;
  found.length =
      message_length(rows.background(), set.structure, set.statistics, options.message, best.maximum.entropy).length;
  found.statistics = std::move(set.statistics);
  found.structure = std::move(set.structure);
  found.stop = fits.stop_reason();
  FitResult result = conclude_fit(data, rows, std::move(options), std::move(found), false, std::move(best.regression));
  result.findings.likelihood = best.figures;
  // The estimates do not depend on this, but their errors do.
  note_cases(Cases(rows, counting_of(data), result.options), result);
  return result;
}

}  // namespace

FitResult conclude_fit(const Dataset& data, const Shards& rows, SearchOptions options, SearchResult found, bool tutored,
                       std::optional<Regression> regression) {
  FitResult result;
  Model& model = result.model;
  model.columns = data.columns;
  model.message = options.message;
  model.allowed_dependencies = dependencies_name(options);
  model.paper_prior = options.paper_prior;
  model.joins = options.join;
  model.interrupted = found.stop == StopReason::kInterrupted;
  ColumnSet parts{rows.background(), std::exchange(found.statistics, {}), std::exchange(found.structure, {})};
  if (options.likelihood) parts.likelihood = options.variances;
  model.regression = std::move(regression);
  const bool partition = options.message.objective == Objective::kPartition;
  const bool keep_labels = !found.labels.empty();
  result.labels = std::exchange(found.labels, {});
  resize_on_fresh_pages(result.labels, rows.local().rows(), rows.workers());
  resize_on_fresh_pages(result.probability, rows.local().rows(), rows.workers());
  const bool joined = !found.class_of.empty();
  if (joined) resize_on_fresh_pages(result.parts, rows.local().rows(), rows.workers());
  const ClassTables tables = model.regression
                                 ? with_covariates(parts.tables(), *model.regression, data.table, data.described)
                                 : parts.tables();
  Buffer<float> fits(rows.local().rows());
  const RowResults pass{result.labels, result.probability, {fits.data(), rows.local().rows()},
                        keep_labels,   found.class_of,     result.parts};
  const Statistics counted = rows.label(tables, pass, rows.background().rounding);
  const std::span<const Label> row_parts = joined ? result.parts : result.labels;
  result.labelled = joined ? group_statistics(counted, found.class_of) : counted;
  measure_squeeze(parts, rows, row_parts, !partition && !tutored);
  result.notable = pick_notable_rows(data, rows, parts.structure, pass);
  result.sample = sample_classes(data, rows, result.labels, result.probability);
  result.far_squares = far_squares(data, result.labels, result.labelled.classes(), rows.processes());
  result.score = score_labels(rows, row_parts, counted, options);
  result.dependent_pairs = find_dependent_pairs(rows, parts, row_parts);
  model.set_parts({std::move(parts)}, found.class_of);
  result.mixture_nats = partition ? result.score.mixture_nats : found.length.total();
  if (!data.described.schema().columns().empty()) model.described = describe_classes(data.described, rows, result);

  result.options = std::move(options);
  result.options.start_labels = std::vector<Label>();
  result.options.start_mixture.reset();
  result.search = std::move(found);
  result.simd_target = simd_target();
  return result;
}

FitResult fit(const Dataset& data, SearchOptions options, Collective& processes, const SearchHooks& hooks) {
  const Stopwatch watch;
  if (processes.size() > 1 && (options.likelihood || std::ranges::any_of(data.columns, &ColumnInfo::outcome))) {
    throw UsageError(
        fmt::format("maximum likelihood, covariates and outcomes need all rows in one process; leave out {}",
                    spelled("mpi", "rows")));
  }
  const Shards rows(data.table, processes, options.threads);
  FitResult result = options.likelihood ? fit_by_likelihood(data, rows, std::move(options), hooks)
                                        : fit_by_message(data, rows, std::move(options), hooks);
  order_equal_classes(result, rows);
  result.search_seconds = watch.seconds();
  return result;
}

}  // namespace sortal
