#include "search/em.h"

#include <algorithm>
#include <utility>

namespace sortal {

namespace {

constexpr double kLeastMass = 0.5;
// A trial goes on while its gap to the target is within this many of its latest gains.
constexpr double kReach = 25;

ExpectStep step_on(const Problem& problem) {
  return [&problem](const ClassTables& tables) {
    problem.meter->add_work(problem.work.expect(problem.rows(), tables.classes));
    Expectation step =
        expect_rows(*problem.table, tables, problem.background->rounding, {.reach = kSearchReach}, problem.workers);
    const double entropy = step.entropy / (step.statistics.pooled().mass(0) + 1);
    problem.meter->add_work(problem.work.doubt(problem.rows(), tables.classes, entropy));
    return step;
  };
}

// The statistics carried on in the direction of their last change. No count falls by more than three quarters.
Statistics extrapolate(const Schema& schema, const Statistics& now, const Statistics& before, double momentum) {
  Statistics ahead = now;
  for (size_t k = 0; k < now.classes(); ++k) {
    const std::span<const double> from = before.of(k);
    const std::span<const double> at = now.of(k);
    const std::span<double> to = ahead.of(k);
    const double step = from[0] > at[0] ? std::min(momentum, 0.5 * at[0] / (from[0] - at[0])) : momentum;
    for (size_t slot = 0; slot < to.size(); ++slot)
      to[slot] = std::max(at[slot] + step * (at[slot] - from[slot]), at[slot] / 4);
    for (const RealFeature& feature : schema.real()) {
      const size_t slot = feature.slot;
      to[slot + 1] = at[slot + 1] + step * (at[slot + 1] - from[slot + 1]);
      const auto scatter = [slot](auto sums) {
        return sums[slot + 2] - sums[slot + 1] * sums[slot + 1] / (sums[slot] + 1e-9);
      };
      if (scatter(to) < scatter(at) / 4) std::copy_n(&at[slot], 3, &to[slot]);
    }
  }
  return ahead;
}

}  // namespace

Classification from_expectation(const Problem& problem, Expectation expectation) {
  Classification classification;
  classification.statistics = std::move(expectation.statistics);
  classification.entropy = expectation.entropy;
  classification.fit = expectation.fit;
  std::vector<Label> kept = classification.statistics.heavier_than(kLeastMass);
  if (kept.size() < classification.classes()) {
    if (kept.size() < problem.fewest()) {
      kept = classification.statistics.by_mass();
      kept.resize(std::min(kept.size(), problem.fewest()));
      std::sort(kept.begin(), kept.end());
    }
    // The crumbs go to the largest class, and take with them at least the entropy that they can have held, so
    // that the length stays a true one until the next step shares them out properly.
    const Label largest = classification.statistics.by_mass()[0];
    const double mass = classification.statistics.mass(largest);
    for (size_t k = 0; k < classification.classes(); ++k) {
      const double crumb = classification.statistics.mass(k);
      if (crumb <= 0 || std::binary_search(kept.begin(), kept.end(), k)) continue;
      classification.statistics.add(largest, classification.statistics.of(k));
      classification.entropy = std::max(classification.entropy - crumb * (1 + std::log(1 + mass / crumb)), 0.0);
    }
    keep_classes(classification, kept);
  }
  problem.rescore(classification);
  return classification;
}

Classification expect_step(const Problem& problem, const Statistics& classes, const Roles& roles) {
  return from_expectation(problem, step_on(problem)(problem.tables(classes, roles, Estimate::kVariational)));
}

bool is_settled(const Classification& classification, double last_gain, double tolerance) {
  const double unsure = 2 * classification.entropy / classification.statistics.pooled().mass(0);
  return unsure < 0.05 && last_gain * unsure * unsure < tolerance;
}

bool refine_fractions(const Problem& problem, Classification& classification, const Patience& patience) {
  return refine_fractions(problem, classification, patience, step_on(problem));
}

// Nesterov's momentum, dropped whenever a step fails to gain. Every step gives a true length, whatever tables it used.
bool refine_fractions(const Problem& problem, Classification& classification, const Patience& patience,
                      const ExpectStep& step) {
  classification.labels.clear();
  if (classification.classes() == 1) return true;
  Statistics before;
  int run = 0;
  double last_gain = 0;
  double gained = 0;
  for (int steps = 0; steps < patience.most_steps && !problem.must_end(); ++steps) {
    const double momentum = run / (run + 2.0);
    const Statistics& now = classification.statistics;
    Classification next = from_expectation(
        problem, step(problem.tables(run == 0 ? now : extrapolate(problem.schema(), now, before, momentum),
                                     classification.roles, Estimate::kVariational)));
    const double gain = classification.nats - next.nats;
    if (!(gain > 0)) {
      if (run == 0) return true;
      run = 0;
      continue;
    }
    gained += gain;
    const bool same_classes = next.classes() == classification.classes();
    const bool same_roles = next.roles == classification.roles;
    before = std::exchange(classification, std::move(next)).statistics;
    if (classification.classes() == 1) return true;
    if (same_classes && same_roles && is_settled(classification, gain, patience.tolerance / 100)) return true;
    const bool slowing = run > 0 ? gain < last_gain : gain < patience.tolerance / 8;
    if (same_classes && slowing && gain < std::max(patience.tolerance, patience.share * gained)) return true;
    if (same_classes && slowing && classification.nats - patience.target > kReach * gain) return false;
    run = same_classes ? run + 1 : 0;
    last_gain = gain;
  }
  return false;
}

}  // namespace sortal
