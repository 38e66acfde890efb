#include "engine/analysis/refit.h"

#include "engine/fit/estimate.h"
#include "engine/model/means.h"

namespace sortal {

RefittedParts refit_classes(const Model& model, const Shards& rows) {
  const ColumnSet& own = model.mixtures()[0];
  const bool mixture = model.message.objective == Objective::kMixture;
  Meter unused;
  Classification parts = estimate_parts(rows, own.structure, own.statistics, model.message, unused);
  const double nats =
      message_length(rows.background(), parts.structure, parts.statistics, model.message, parts.entropy).length.total();
  RefittedParts refit{{rows.background(), std::move(parts.statistics), std::move(parts.structure)},
                      std::vector<Label>(rows.rows()),
                      nats};
  best_classes(rows.local(), refit.set.tables(), refit.labels, rows.workers());
  measure_squeeze(refit.set, rows, refit.labels, mixture);
  return refit;
}

}  // namespace sortal
