#include "search/moves/merge.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/merge_costs.h"
#include "search/moves.h"
#include "search/moves/agglomeration.h"
#include "search/moves/row_moves.h"
#include "search/tuning.h"

namespace sortal {

namespace {

Agglomeration agglomeration(const Problem& problem, const Classification& start, const Roles& guide) {
  // A process with no rows has no labels, and must still merge as the others do.
  const bool whole = start.whole() || (!problem.fractions() && start.entropy == 0);
  return {start.structure.with_roles(guide),
          start.statistics,
          whole ? MergeMeasure::kWhole : MergeMeasure::kFractions,
          tuning::kPartners,
          problem.workers,
          problem.meter};
}

Statistics joined(const Statistics& statistics, const Merge& pair) {
  Statistics all = statistics;
  all.add(pair.a, all.of(pair.b));
  std::vector<Label> kept = all_classes(all.classes());
  std::erase(kept, pair.b);
  return all.select(kept);
}

void make_merges(const Problem& problem, Classification& classification, std::span<const Merge> merges) {
  std::vector<Label> owner = all_classes(classification.classes());
  for (const Merge& merge : merges) {
    classification.statistics.add(merge.a, classification.statistics.of(merge.b));
    classification.entropy = std::max(classification.entropy - merge.entropy, 0.0);
  }
  for (size_t i = merges.size(); i-- > 0;) owner[merges[i].b] = owner[merges[i].a];
  for (Label& label : classification.labels) label = owner[label];
  std::vector<Label> kept;
  for (size_t k = 0; k < owner.size(); ++k) {
    if (owner[k] == k) kept.push_back(k);
  }
  keep_classes(classification, kept);
  if (classification.whole() && classification.structure.needs_guess(*problem.background) && !problem.e_pass)
    recount(problem, classification);
  problem.rescore(classification);
}

// The pairs of classes with fractional memberships that overlap enough to be worth a trial, the likeliest first.
std::vector<Merge> overlapping_pairs(const Problem& problem, const Classification& classification) {
  const Statistics& statistics = classification.statistics;
  const MergeCosts costs(classification.structure, statistics, problem.workers);
  const std::vector<Label> classes = all_classes(statistics.classes());
  std::vector<std::vector<Merge>> each(classes.size());
  problem.workers.loop(classes.size(), problem.workers.count, [&](size_t number, int) {
    const Label k = classes[number];
    problem.meter->add_work(static_cast<double>(classes.size()) * costs.distance_work() +
                            tuning::kPartners * costs.cost_work());
    for (const Label other : nearest_among(costs, classes, k, tuning::kPartners)) {
      const Merge merge =
          judge_merge(costs, statistics, std::min(k, other), std::max(k, other), MergeMeasure::kFractions);
      if (merge.data < tuning::kDistinct * merge.sizes) each[k].push_back(merge);
    }
  });
  std::vector<Merge> pairs;
  for (const std::vector<Merge>& own : each) pairs.insert(pairs.end(), own.begin(), own.end());
  const auto key = [](const Merge& pair) { return std::tuple(pair.nats, pair.a, pair.b); };
  std::sort(pairs.begin(), pairs.end(), [&](const Merge& x, const Merge& y) { return key(x) < key(y); });
  pairs.erase(std::unique(pairs.begin(), pairs.end(), [&](const Merge& x, const Merge& y) { return key(x) == key(y); }),
              pairs.end());
  return pairs;
}

}  // namespace

bool merge_greedily(const Problem& problem, Classification& classification, const Roles& guide, size_t fewest) {
  fewest = std::max(fewest, problem.fewest());
  if (classification.classes() <= fewest) return false;
  const Structure& structure = classification.structure;
  Agglomeration classes = agglomeration(problem, classification, guide);
  Costs costs = problem.costs(classification);
  double entropy = classification.entropy;
  double shortest = problem.nats(structure, costs, entropy);
  std::vector<Merge> merges;
  size_t best_steps = 0;
  while (classes.classes() > fewest && merges.size() < best_steps + tuning::kStepsPastBest) {
    const Merge merge = merges.emplace_back(classes.cheapest());
    costs.add(Costs(structure, classes.of(merge.a)), -1);
    costs.add(Costs(structure, classes.of(merge.b)), -1);
    classes.join(merge);
    costs.add(Costs(structure, classes.of(merge.a)));
    problem.meter->add_work(problem.work.tables(1));
    entropy = classes.classes() == 1 ? 0 : std::max(entropy - merge.entropy, 0.0);
    const double nats = problem.nats(structure, costs, entropy);
    if (nats + noise_nats(nats) < shortest) {
      shortest = nats;
      best_steps = merges.size();
    }
  }
  if (best_steps > 0) make_merges(problem, classification, std::span(merges).first(best_steps));
  return best_steps > 0;
}

bool merge_best_pair(const Problem& problem, Classification& classification) {
  const Structure& structure = classification.structure;
  const Statistics& statistics = classification.statistics;
  const size_t classes = classification.classes();
  std::vector<Costs> each;
  for (size_t k = 0; k < classes; ++k) each.emplace_back(structure, statistics.of(k));
  const Costs all(structure, statistics);
  std::vector<Merge> best(classes, Merge{0, 0, classification.nats - noise_nats(classification.nats)});
  problem.workers.loop(classes, problem.workers.count, [&](size_t a, int) {
    for (size_t b = a + 1; b < classes; ++b) {
      const Label pair[] = {static_cast<Label>(a), static_cast<Label>(b)};
      Costs costs(structure, statistics.select(pair).pooled());
      costs.add(all);
      costs.add(each[a], -1);
      costs.add(each[b], -1);
      const double nats = problem.nats(structure, costs, 0);
      if (nats < best[a].nats) best[a] = {pair[0], pair[1], nats};
    }
  });
  const auto winner =
      std::min_element(best.begin(), best.end(), [](const Merge& x, const Merge& y) { return x.nats < y.nats; });
  if (winner->a == winner->b) return false;
  make_merges(problem, classification, {&*winner, 1});
  return true;
}

void prune(const Problem& problem, Classification& classification, const Patience& patience, size_t failures) {
  while (classification.classes() > problem.fewest() && !problem.must_end()) {
    const auto gains = [&](const Statistics& classes, const Structure& structure) {
      Classification trial = em_step(problem, structure, classes);
      run_em(problem, trial, {patience.tolerance, patience.most_steps, classification.nats});
      const bool won = shorter(trial, classification);
      problem.meter->tally("merge", 1, won ? 1 : 0);
      if (won) classification = std::move(trial);
      return won;
    };
    Classification merged = classification;
    if (merge_greedily(problem, merged, merged.structure.roles) && gains(merged.statistics, merged.structure)) continue;
    if (failures == 0) return;
    std::vector<Merge> pairs = overlapping_pairs(problem, classification);
    pairs.resize(std::min(pairs.size(), failures));
    if (std::none_of(pairs.begin(), pairs.end(), [&](const Merge& pair) {
          return gains(joined(classification.statistics, pair), classification.structure);
        })) {
      return;
    }
  }
}

void merge_down(const Problem& problem, Classification& classification) {
  constexpr int kStepsAfterMerges = 4;
  const double hopeless = tuning::kHopelessNatsARow * classification.statistics.total_mass() + 20;
  const size_t start = classification.classes();
  Classification trial = classification;
  while (trial.classes() > problem.fewest() && trial.nats < classification.nats + hopeless && !problem.must_end()) {
    const size_t count = std::min(static_cast<size_t>(tuning::kForcedShare * static_cast<double>(trial.classes())) + 1,
                                  trial.classes() - problem.fewest());
    Agglomeration classes = agglomeration(problem, trial, trial.structure.roles);
    std::vector<Merge> merges;
    while (merges.size() < count) classes.join(merges.emplace_back(classes.cheapest()));
    make_merges(problem, trial, merges);
    merge_greedily(problem, trial, trial.structure.roles);
    if (trial.whole()) {
      problem.rescore(trial, Refit::kPeriodic);
      descend(problem, trial, tolerance_for(trial), kStepsAfterMerges);
    } else {
      trial = em_step(problem, trial.structure, trial.statistics, Refit::kPeriodic);
      run_em(problem, trial, {tolerance_for(trial), kStepsAfterMerges});
    }
    const bool won = shorter(trial, classification);
    problem.meter->tally("forced merge", 1, won ? 1 : 0);
    if (won) classification = trial;
  }
  if (classification.classes() == start) return;
  problem.rescore(classification, Refit::kThorough);
  settle(problem, classification);
}

std::vector<std::vector<Label>> nearest_classes(const Problem& problem, const Classification& classification,
                                                size_t count) {
  const MergeCosts costs(classification.structure, classification.statistics, problem.workers);
  const std::vector<Label> classes = all_classes(classification.classes());
  std::vector<std::vector<Label>> lists(classes.size());
  problem.workers.loop(classes.size(), problem.workers.count, [&](size_t k, int) {
    problem.meter->add_work(static_cast<double>(classes.size()) * costs.distance_work());
    lists[k] = nearest_among(costs, classes, k, count);
  });
  return lists;
}

}  // namespace sortal
