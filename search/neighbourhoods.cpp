#include "search/neighbourhoods.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "search/em.h"
#include "search/moves.h"
#include "search/moves/merge.h"
#include "search/moves/row_moves.h"
#include "search/side_by_side.h"
#include "search/tuning.h"

namespace sortal {

namespace {

struct Trial {
  std::vector<Label> group;  // The class in question comes first.
  double mass = 0;
  Classification result = {};  // Its labels, if any, are for the rows of the group.
};

// Groups that cover the classes. They overlap only when there would otherwise be too few.
std::vector<Trial> plan_trials(const Problem& problem, const Classification& classification, const Move& move,
                               Random random) {
  const size_t group_size = move.group_size;
  const size_t classes = classification.classes();
  std::vector<std::vector<Label>> neighbours(classes);
  if (group_size > 1) neighbours = nearest_classes(problem, classification, 2 * group_size);
  std::vector<Label> order(classes);
  std::iota(order.begin(), order.end(), 0);
  for (size_t i = 0; i < classes; ++i) std::swap(order[i], order[i + random.below(classes - i)]);

  std::vector<Trial> trials;
  std::vector<uint8_t> led(classes);
  while (trials.size() < move.least_trials) {
    if (std::count(led.begin(), led.end(), 0) == 0) led.assign(classes, 0);
    std::vector<uint8_t> taken(classes);
    for (const Label leader : order) {
      if (taken[leader] != 0 || led[leader] != 0) continue;
      std::vector<Label> group{leader};
      for (const Label other : neighbours[leader]) {
        if (taken[other] == 0 && group.size() < group_size) group.push_back(other);
      }
      if (2 * group.size() <= std::min(group_size, classes)) continue;
      led[leader] = 1;
      for (const Label k : group) taken[k] = 1;
      Trial& trial = trials.emplace_back(Trial{std::move(group)});
      for (const Label k : trial.group) trial.mass += classification.statistics.mass(k);
    }
  }
  // The largest trials start first, so that the threads finish together.
  std::stable_sort(trials.begin(), trials.end(), [](const Trial& a, const Trial& b) { return a.mass > b.mass; });
  return trials;
}

using Members = std::vector<std::vector<Member>>;

// The rows of the trial's classes, each with its share in them.
std::vector<Member> group_members(const Members& members, const Trial& trial) {
  std::vector<Member> all;
  for (const Label k : trial.group) all = joined_members(all, members[k]);
  return all;
}

// The result, whose length is minus its gain, or an empty one if it gains nothing.
Classification run_trial(const Problem& problem, const Classification& classification, const Costs& costs,
                         const Members& members, const Move& move, const Trial& trial, Random random) {
  const std::vector<Member> rows = group_members(members, trial);
  if (rows.size() < 2 || problem.must_end()) return {};
  problem.meter->add_work(problem.work.gather(rows.size()));
  Table table(problem.table->shared_schema());
  table.append(gather_members(*problem.table, rows));
  Problem local = problem;
  local.table = &table;
  // Classes may be added past the limit here; merges anywhere in the sample then take them back.
  local.most_classes = kMaxClasses;

  Classification start{classification.structure, classification.statistics.select(trial.group)};
  const Summing summing = problem.summing(start.structure, start.statistics);
  if (classification.whole()) {
    for (const Member& member : rows) {
      start.labels.push_back(std::find(trial.group.begin(), trial.group.end(), classification.labels[member.row]) -
                             trial.group.begin());
    }
  } else if (start.classes() == 1) {
    problem.meter->add_work(problem.work.count(table.rows(), 1));
    start.statistics = count_rows(table, {}, 1, summing, problem.workers);
  } else {
    // A step on the gathered rows alone gives statistics and an entropy that a result can fairly be compared with.
    const ClassTables tables = problem.tables(start, Estimate::kVariational);
    problem.meter->add_work(problem.work.expect(table.rows(), start.classes()));
    Expectation step = expect_rows(table, tables, summing, {.reach = tuning::kSearchReach}, problem.workers);
    start.statistics = std::move(step.statistics);
    start.entropy = step.entropy;
  }
  if (trial.group.size() < classification.classes()) {
    local.outside.add(costs);
    local.outside.add(problem.costs(start), -1);
  }
  local.rescore(start);
  if (!start.whole()) run_em(local, start, {tolerance_for(start), 10});

  Classification result = move.make(local, start, random);
  result.nats -= start.nats;
  // With fractions, a small gain may only be more steps of EM.
  const double least_gain = start.whole()                         ? noise_nats(start.nats)
                            : result.classes() == start.classes() ? 0.5 + 20 * tolerance_for(start)
                                                                  : 0;
  return -result.nats > least_gain ? result : Classification();
}

// The classification with the results of the trials, best first, that share no class.
Classification with_results(const Problem& problem, const Classification& classification, const Members& members,
                            std::span<const Trial> trials) {
  Classification changed = classification;
  std::vector<uint8_t> replaced(classification.classes());
  size_t classes = classification.classes();
  for (const Trial& trial : trials) {
    if (std::any_of(trial.group.begin(), trial.group.end(), [&](Label k) { return replaced[k] != 0; })) continue;
    const size_t after = classes - trial.group.size() + trial.result.classes();
    if (after > kMaxClasses || after < std::min(classes, problem.fewest())) continue;
    classes = after;
    for (const Label k : trial.group) replaced[k] = 1;
    const size_t first = changed.classes();
    for (size_t k = 0; k < trial.result.classes(); ++k) changed.statistics.append(trial.result.statistics.of(k));
    const std::vector<Member> rows = trial.result.whole() ? group_members(members, trial) : std::vector<Member>();
    for (size_t i = 0; i < rows.size(); ++i) changed.labels[rows[i].row] = first + trial.result.labels[i];
  }
  std::vector<Label> kept;
  for (size_t k = 0; k < changed.classes(); ++k) {
    if (k >= replaced.size() || replaced[k] == 0) kept.push_back(k);
  }
  keep_classes(changed, kept);
  if (trials[0].group.size() == classification.classes()) changed.structure = trials[0].result.structure;
  if (changed.whole()) {
    problem.rescore(changed);
  } else {
    // Columns that any of the trials came to use are needed to tell its classes apart.
    for (const Trial& trial : trials) {
      for (size_t column = 0; column < changed.structure.roles.size(); ++column) {
        if (changed.structure.roles[column] == kBackground || &trial == &trials[0]) {
          if (trial.result.structure.roles[column] != kBackground)
            changed.structure.roles[column] = trial.result.structure.roles[column];
        }
      }
    }
    changed = em_step(problem, changed.structure, changed.statistics);
  }
  settle(problem, changed);
  return changed;
}

}  // namespace

std::vector<std::vector<Member>> members_of(const Problem& problem, const Classification& classification) {
  std::vector<std::vector<Member>> members(classification.classes());
  if (classification.whole()) {
    for (uint32_t row = 0; row < problem.rows(); ++row) members[classification.labels[row]].push_back({row, 1});
    return members;
  }
  problem.meter->add_work(problem.work.expect(problem.rows(), classification.classes()));
  const ClassTables tables = problem.tables(classification, Estimate::kVariational);
  for (const Share& share : list_memberships(*problem.table, tables, tuning::kLeastShare, problem.workers)) {
    members[share.label].push_back({share.row, share.share});
  }
  return members;
}

double try_in_neighbourhoods(const Problem& problem, Classification& classification, const Move& move, Random random) {
  std::vector<Trial> trials = plan_trials(problem, classification, move, random.branch(0));
  const auto members = members_of(problem, classification);
  const Costs costs = problem.costs(classification);
  std::vector<double> masses;
  masses.reserve(trials.size());
  for (const Trial& trial : trials) masses.push_back(trial.mass + 1);
  std::vector<Classification> results =
      side_by_side(problem.with_structure(classification.structure), masses, [&](const Problem& own, size_t number) {
        return run_trial(own, classification, costs, members, move, trials[number], random.branch(1 + number));
      });
  for (size_t number = 0; number < trials.size(); ++number) trials[number].result = std::move(results[number]);
  const size_t tries = trials.size();
  std::erase_if(trials, [](const Trial& trial) { return trial.result.classes() == 0; });
  problem.meter->tally(move.name, tries, trials.size());
  std::stable_sort(trials.begin(), trials.end(),
                   [](const Trial& a, const Trial& b) { return a.result.nats < b.result.nats; });

  for (size_t count = trials.size(); count > 0; count = count > 1 ? 1 : 0) {
    Classification changed = with_results(problem, classification, members, std::span(trials).first(count));
    if (shorter(changed, classification))
      return std::exchange(classification, std::move(changed)).nats - classification.nats;
  }
  return 0;
}

}  // namespace sortal
