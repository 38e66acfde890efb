#include "engine/analysis/refit.h"

#include <cmath>

#include "engine/analysis/plain_em.h"
#include "engine/model/means.h"
#include "search/dependencies/linked_classes.h"

namespace sortal {
namespace {

constexpr size_t kMostRefitSteps = 400;

double refit_tolerance(const Shards& rows) { return 0.05 + 1e-6 * rows.background().total.mass(0); }

void refit_mixture(const Shards& rows, Refit& refit) {
  Expectation last = run_em({rows.local(), rows.background().rounding, refit.set.roles, Estimate::kVariational,
                             refit_tolerance(rows), kMostRefitSteps, rows.workers()},
                            refit.set.statistics)
                         .last;
  refit.set.statistics = std::move(last.statistics);
  refit.entropy = last.entropy;
}

void refit_partition(const Shards& rows, ColumnSet& set) {
  for (size_t step = 0; step < kMostRefitSteps; ++step) {
    Statistics next = rows.label(set.tables(), {});
    if (next == set.statistics) return;
    set.statistics = std::move(next);
  }
}

// One step of EM. Returns the length, apart from the description of the links.
double step_with_dependencies(const Problem& problem, const LinkRules& rules, ColumnSet& set) {
  std::vector<std::vector<Member>> members =
      share_rows(*problem.table, set.tables(), !problem.fractions(), problem.workers);
  Dependencies& dependencies = set.dependencies;
  LinkedClasses linked(set.schema());
  std::vector<size_t> kept;
  for (size_t k = 0; k < members.size(); ++k) {
    if (members[k].empty()) continue;
    kept.push_back(k);
    ClassShape shape{dependencies.networks.empty() ? Network() : dependencies.networks[k], 0,
                     dependencies.gaussians.empty() ? Gaussian() : dependencies.gaussians[k]};
    linked.classes.push_back({{}, {}, {}, std::move(shape), LinkedCosts(set.schema())});
  }
  std::erase_if(members, [](const std::vector<Member>& own) { return own.empty(); });
  refit(problem, rules, std::move(members), false, linked);

  set.statistics = Statistics(set.statistics.classes(), set.statistics.slots());
  for (size_t i = 0; i < kept.size(); ++i) {
    ClassFit& fit = linked.classes[i];
    set.statistics.add(kept[i], fit.statistics);
    if (!dependencies.networks.empty()) dependencies.networks[kept[i]] = std::move(fit.shape.network);
    if (!dependencies.gaussians.empty()) dependencies.gaussians[kept[i]] = std::move(fit.shape.gaussian);
  }
  return linked.nats;
}

void refit_with_dependencies(const Shards& rows, Message message, ColumnSet& set) {
  Meter unused;
  Problem problem(rows.local(), rows.background(), message, unused);
  problem.workers = rows.workers();
  LinkRules rules;
  rules.joint = set.dependencies.joint;
  rules.shared_covariance = set.dependencies.shared_covariance;
  std::vector<double> lengths;
  while (lengths.size() < kMostRefitSteps && !has_converged(lengths, refit_tolerance(rows))) {
    lengths.push_back(step_with_dependencies(problem, rules, set));
  }
}

}  // namespace

Refit refit_classes(const Model& model, const Shards& rows) {
  const ColumnSet& own = model.shaping;
  const bool mixture = model.message.objective == Objective::kMixture;
  Refit refit{{rows.background(), own.statistics, own.roles, own.dependencies}, std::vector<Label>(rows.rows())};
  if (!own.dependencies.empty()) {
    refit_with_dependencies(rows, model.message, refit.set);
  } else if (mixture) {
    refit_mixture(rows, refit);
  } else {
    refit_partition(rows, refit.set);
  }
  best_classes(rows.local(), refit.set.tables(), refit.labels, rows.workers());
  measure_squeeze(refit.set, rows, refit.labels, mixture);
  return refit;
}

}  // namespace sortal
