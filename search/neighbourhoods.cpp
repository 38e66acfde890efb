#include "search/neighbourhoods.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "search/em.h"
#include "search/moves.h"
#include "search/moves/merge.h"
#include "search/moves/row_moves.h"
#include "search/tuning.h"

namespace sortal {

namespace {

struct Trial {
  std::vector<Label> group;  // The class in question comes first.
  std::vector<uint32_t> rows;
  Classification result;
  double gain = 0;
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
      trials.push_back({std::move(group), {}, {}});
    }
  }
  // The largest trials start first, so that the threads finish together.
  const auto mass = [&](const Trial& trial) {
    return std::accumulate(trial.group.begin(), trial.group.end(), 0.0,
                           [&](double sum, Label k) { return sum + classification.statistics.mass(k); });
  };
  std::stable_sort(trials.begin(), trials.end(), [&](const Trial& a, const Trial& b) { return mass(a) > mass(b); });
  return trials;
}

// The rows of the trial's classes, each weighted by its share in them.
Table gather_group(const Problem& problem, const std::vector<std::vector<Member>>& members, Trial& trial) {
  std::vector<Member> all;
  for (const Label k : trial.group) all = joined_members(all, members[k]);
  for (const Member& member : all) trial.rows.push_back(member.row);
  problem.meter->add_work(problem.work.gather(all.size()));
  Table table(problem.table->shared_schema());
  table.append(gather_members(*problem.table, all));
  return table;
}

void run_trial(const Problem& problem, const Classification& classification, const Costs& costs,
               const std::vector<std::vector<Member>>& members, const Move& move, Trial& trial, Random random) {
  const Table table = gather_group(problem, members, trial);
  if (table.rows() < 2) return;
  Problem local = problem.serial();
  local.table = &table;
  local.structure = classification.structure;
  // Classes may be added past the limit here; merges anywhere in the sample then take them back.
  local.most_classes = kMaxClasses;

  Classification start{classification.structure, classification.statistics.select(trial.group)};
  const Summing summing = problem.summing(start.structure, start.statistics);
  if (classification.whole()) {
    for (const uint32_t row : trial.rows) {
      start.labels.push_back(std::find(trial.group.begin(), trial.group.end(), classification.labels[row]) -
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

  trial.result = move.make(local, start, random);
  trial.gain = start.nats - trial.result.nats;
  // With fractions, a small gain may only be more steps of EM.
  const double least_gain = start.whole()                               ? noise_nats(start.nats)
                            : trial.result.classes() == start.classes() ? 0.5 + 20 * tolerance_for(start)
                                                                        : 0;
  if (trial.gain <= least_gain) trial.gain = 0;
}

// The classification with the results of the trials, best first, that share no class.
Classification with_results(const Problem& problem, const Classification& classification,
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
    for (size_t i = 0; i < trial.result.labels.size(); ++i)
      changed.labels[trial.rows[i]] = first + trial.result.labels[i];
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
  problem.workers.loop(trials.size(), problem.workers.count, [&](size_t number, int) {
    if (!problem.meter->stopped())
      run_trial(problem, classification, costs, members, move, trials[number], random.branch(1 + number));
    if (trials[number].gain == 0) trials[number] = {};
  });
  const size_t tries = trials.size();
  std::erase_if(trials, [](const Trial& trial) { return trial.gain == 0; });
  problem.meter->tally(move.name, tries, trials.size());
  std::stable_sort(trials.begin(), trials.end(), [](const Trial& a, const Trial& b) { return a.gain > b.gain; });

  for (size_t count = trials.size(); count > 0; count = count > 1 ? 1 : 0) {
    Classification changed = with_results(problem, classification, std::span(trials).first(count));
    if (shorter(changed, classification))
      return std::exchange(classification, std::move(changed)).nats - classification.nats;
  }
  return 0;
}

}  // namespace sortal
