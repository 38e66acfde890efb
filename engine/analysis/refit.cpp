#include "engine/analysis/refit.h"

#include "engine/fit/estimate.h"
#include "engine/inference/maximum.h"
#include "engine/model/means.h"

namespace sortal {
namespace {

Classification likeliest_parts(const ColumnSet& own, const Shards& rows, Meter& meter) {
  const PlainModel plain(rows.background(), own);
  const Climb limits{1e-6 + 1e-9 * rows.background().total.mass(0), kMostEstimateSteps, rows.workers()};
  Maximum found = climb(plain, {rows.local()}, {own.statistics}, limits, meter);
  return {own.structure, plain.column_set(std::move(found.classes)).statistics, {}, found.entropy};
}

}  // namespace

RefittedParts refit_classes(const Model& model, const Shards& rows) {
  const ColumnSet& own = model.mixtures()[0];
  const bool mixture = model.message.objective == Objective::kMixture;
  Meter unused;
  Classification parts = own.likelihood ? likeliest_parts(own, rows, unused)
                                        : estimate_parts(rows, own.structure, own.statistics, model.message, unused);
  const double nats =
      message_length(rows.background(), parts.structure, parts.statistics, model.message, parts.entropy).length.total();
  RefittedParts refit{{rows.background(), std::move(parts.statistics), std::move(parts.structure), {}, own.likelihood},
                      std::vector<Label>(rows.rows()),
                      nats};
  best_classes(rows.local(), refit.set.tables(), refit.labels, rows.workers());
  measure_squeeze(refit.set, rows, refit.labels, mixture);
  return refit;
}

}  // namespace sortal
