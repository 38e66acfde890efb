#include "engine/analysis/refit.h"

#include "engine/model/means.h"
#include "search/em.h"

namespace sortal {

RefittedParts refit_classes(const Model& model, const Shards& rows) {
  constexpr int kMostSteps = 400;
  const ColumnSet& own = model.mixtures()[0];
  const bool mixture = model.message.objective == Objective::kMixture;
  Meter unused;
  Problem free(rows.local(), rows.background(), own.structure.for_rows(rows), model.message, unused);
  free.workers = rows.workers();
  free.lasting_classes = own.statistics.classes();
  if (!mixture) {
    free.estimate = Estimate::kPredictive;
    free.e_pass = [&](const ClassTables& tables, const Summing& summing) {
      return Expectation{rows.label(tables, {}, summing), 0, 0, {}};
    };
  }
  const Problem problem = free.with_roles(own.structure.roles);
  Classification parts = em_step(problem, own.tables(), problem.structure, own.statistics);
  run_em(
      problem, parts,
      {.tolerance = 0.05 + 1e-6 * rows.background().total.mass(0), .most_steps = kMostSteps, .to_fixed_point = true});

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
