#include "search/em.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "kernels/components/normal_prior.h"
#include "search/tuning.h"

namespace sortal {
namespace {

// The sums are exact, so they are those of one process.
Expectation shared_e_step(const Problem& problem, const ClassTables& tables, const Summing& summing, float reach) {
  Collective& processes = *problem.shared->processes;
  Expectation step = expect_rows(problem.shared->own_rows, tables, summing, {.reach = reach}, problem.workers);
  step.statistics.sum_over(processes, problem.schema().sparse() != nullptr);
  double totals[] = {step.entropy, step.fit, problem.meter->wish() == StopReason::kConverged ? 0.0 : 1.0};
  processes.sum(totals);
  step.entropy = totals[0];
  step.fit = totals[1];
  if (totals[2] > 0) agree_to_stop(*problem.meter, processes);
  return step;
}

Expectation e_step(const Problem& problem, const ClassTables& tables, const Summing& summing) {
  if (problem.e_pass) return problem.e_pass(tables, summing);
  problem.meter->add_work(problem.work.expect(problem.rows(), tables.classes));
  const float reach = problem.estimate == Estimate::kLikelihood ? kFullReach : tuning::kSearchReach;
  // Sending the sums, and making tables in every process, must be small beside the pass.
  const bool shared = problem.is_shared() && problem.work.expect(problem.rows(), tables.classes) >
                                                 5e4 + 4 * problem.work.tables(tables.classes);
  Expectation step = shared ? shared_e_step(problem, tables, summing, reach)
                            : expect_rows(*problem.table, tables, summing, {.reach = reach}, problem.workers);
  problem.meter->add_work(
      problem.work.doubt(problem.rows(), tables.classes, step.entropy / (step.statistics.total_mass() + 1)));
  return step;
}

std::vector<Label> surviving_classes(const Problem& problem, const Statistics& classes) {
  std::vector<Label> kept = classes.by_mass();
  size_t rank = 0;
  std::erase_if(kept, [&](Label k) {
    return rank++ >= problem.fewest() && k >= problem.lasting_classes && classes.mass(k) < tuning::kLeastMass;
  });
  std::sort(kept.begin(), kept.end());
  return kept;
}

bool run_to_fixed_point(const Problem& problem, Classification& classification, const Patience& patience) {
  constexpr size_t kFewestSteps = 4;
  for (std::vector<double> lengths; std::ssize(lengths) < patience.most_steps && !problem.must_end();) {
    classification = em_step(problem, classification.structure, classification.statistics);
    lengths.push_back(classification.nats);
    if (lengths.size() >= kFewestSteps &&
        std::abs(lengths.back() - lengths[lengths.size() / 2 - 1]) < patience.tolerance)
      return true;
  }
  return false;
}

}  // namespace

Statistics extrapolate(const Structure& structure, const Statistics& now, const Statistics& before, double momentum) {
  if (structure.schema().sparse() != nullptr) return now;
  Statistics ahead = now;
  for (size_t k = 0; k < now.classes(); ++k) {
    const std::span<const double> from = before.of(k);
    const std::span<const double> at = now.of(k);
    const std::span<double> to = ahead.of(k);
    const double step = from[0] > at[0] ? std::min(momentum, 0.5 * at[0] / (from[0] - at[0])) : momentum;
    const auto carried = [&](size_t slot) { return at[slot] + step * (at[slot] - from[slot]); };
    for (size_t slot = 0; slot < to.size(); ++slot)
      to[slot] = slot < structure.schema().slots() ? std::max(carried(slot), at[slot] / 4) : carried(slot);
    for (const RealFeature& feature : structure.schema().real()) {
      to[feature.slot + 1] = carried(feature.slot + 1);
      if (!Moments::of(&to[feature.slot]).may_follow(Moments::of(&at[feature.slot])))
        std::copy_n(&at[feature.slot], 3, &to[feature.slot]);
    }
    for (size_t i = 0; i < structure.components().size(); ++i) {
      const std::span<double> own = structure.own_sums(i, to);
      if (!own.empty() && !structure.components()[i]->may_extrapolate(structure.sums(i, at), structure.sums(i, to)))
        std::copy_n(structure.sums(i, at).own, own.size(), own.begin());
    }
  }
  return ahead;
}

Classification from_expectation(const Problem& problem, const Structure& structure, Expectation expectation,
                                Refit depth) {
  Classification classification{structure, std::move(expectation.statistics), {}, expectation.entropy, expectation.fit};
  Statistics& classes = classification.statistics;
  if (const std::vector<Label> kept = surviving_classes(problem, classes); kept.size() < classes.classes()) {
    // Components' own sums need not add up over classes.
    if (structure.has_own_sums() && classes.select(kept).total_mass() < classes.total_mass())
      return em_step(problem, structure, classes.select(kept), depth);
    // The crumbs go to the largest class, and take with them at least the entropy that they can have held, so
    // that the length stays a true one until the next step shares them out properly.
    const Label largest = classes.by_mass()[0];
    const double mass = classes.mass(largest);
    for (size_t k = 0; k < classes.classes(); ++k) {
      const double crumb = classes.mass(k);
      if (crumb <= 0 || std::binary_search(kept.begin(), kept.end(), k)) continue;
      classes.add(largest, classes.of(k));
      classification.entropy = std::max(classification.entropy - crumb * (1 + std::log(1 + mass / crumb)), 0.0);
    }
    keep_classes(classification, kept);
  }
  if (problem.estimate == Estimate::kLikelihood) {
    classification.nats = -classification.fit;
  } else {
    problem.rescore(classification, depth);
  }
  return classification;
}

Classification em_step(const Problem& problem, const ClassTables& tables, const Structure& structure,
                       const Statistics& guess, Refit depth) {
  return from_expectation(problem, structure, e_step(problem, tables, problem.summing(structure, guess)), depth);
}

Classification em_step(const Problem& problem, const Structure& structure, const Statistics& classes, Refit depth) {
  return em_step(
      problem,
      structure.tables(classes, {problem.estimate, problem.estimate == Estimate::kLikelihood}, problem.workers),
      structure, classes, depth);
}

bool is_converged(const Classification& classification, double last_gain, double tolerance) {
  const double unsure = 2 * classification.entropy / classification.statistics.total_mass();
  return unsure < 0.05 && last_gain * unsure * unsure < tolerance;
}

// Nesterov's momentum, dropped whenever a step fails to gain. Every step gives a true length, whatever tables it used.
bool run_em(const Problem& problem, Classification& classification, const Patience& patience) {
  classification.labels.clear();
  if (patience.to_fixed_point) return run_to_fixed_point(problem, classification, patience);
  // Hidden scales and missing cells are guessed the better, the better the classes fit, even if no row is unsure.
  const bool guesses = classification.structure.needs_guess(*problem.background);
  Statistics before;
  int run = 0;
  double last_gain = 0;
  double gained = 0;
  for (unsigned steps = 1; steps <= static_cast<unsigned>(patience.most_steps) && !problem.must_end(); ++steps) {
    if (classification.classes() == 1 && !guesses) return true;
    const Statistics& now = classification.statistics;
    Classification next =
        em_step(problem, classification.structure,
                run == 0 ? now : extrapolate(classification.structure, now, before, run / (run + 2.0)),
                steps > 1 && std::has_single_bit(steps) ? Refit::kPeriodic : Refit::kStep);
    const double gain = classification.nats - next.nats;
    if (!(gain > 0)) {
      if (run == 0) return true;
      run = 0;
      continue;
    }
    if (patience.allows && !patience.allows(next)) return false;
    gained += gain;
    const bool same_classes = next.classes() == classification.classes();
    const bool same_roles = next.structure.roles == classification.structure.roles;
    before = std::exchange(classification, std::move(next)).statistics;
    if (same_classes && same_roles && !guesses && is_converged(classification, gain, patience.tolerance / 100))
      return true;
    const bool slowing = run > 0 ? gain < last_gain : gain < patience.tolerance / 8;
    if (same_classes && slowing && gain < std::max(patience.tolerance, patience.share * gained)) return true;
    if (same_classes && slowing && classification.nats - patience.target > tuning::kGainsToTarget * gain) return false;
    run = same_classes ? run + 1 : 0;
    last_gain = gain;
  }
  return false;
}

}  // namespace sortal
