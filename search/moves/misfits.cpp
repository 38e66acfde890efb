#include "search/moves/misfits.h"

#include <algorithm>
#include <utility>

#include "kernels/families.h"
#include "kernels/rows/sample.h"
#include "search/em.h"
#include "search/moves.h"
#include "search/moves/row_moves.h"
#include "search/neighbourhoods.h"
#include "search/tuning.h"

namespace sortal {

namespace {

// The statistics and entropy with the rows of `group`, now shared out as in `step`, as one more class.
std::pair<Statistics, double> with_group(const Statistics& statistics, double entropy, const Expectation& step,
                                         const Statistics& group) {
  Statistics changed = statistics;
  for (size_t k = 0; k < step.statistics.classes(); ++k) changed.add(k, step.statistics.of(k), -1);
  changed.append(group.of(0));
  for (size_t k = 0; k < statistics.classes(); ++k) {
    if (changed.mass(k) >= 0.5) continue;
    changed.add(statistics.classes(), changed.of(k));
    changed.add(k, changed.of(k), -1);
  }
  return {std::move(changed), std::max(entropy - step.entropy, 0.0)};
}

// A class that its rows have left costs nothing, once the next E step has dropped it.
Statistics occupied(const Statistics& statistics) { return statistics.select(statistics.heavier_than(0.5)); }

// Whole classes among the misfits, found as if they were a table of their own.
Classification classify_misfits(const Problem& parent, const Sample& sample, Random random) {
  constexpr int kMostRounds = 3;
  Problem problem(sample.table(), sample.shards().background(), basic_structure(sample.table().shared_schema()),
                  {Objective::kPartition, parent.message.all_columns}, *parent.meter);
  problem.workers = parent.workers;
  Classification groups = one_class(problem);
  for (int round = 0; round < kMostRounds; ++round) {
    if (try_in_neighbourhoods(problem, groups, {"split misfits", probe, 1, 1}, random.branch(round)) == 0) break;
  }
  return groups;
}

}  // namespace

size_t misfits_for(uint64_t rows) {
  return std::clamp<uint64_t>(rows / 256, std::min<uint64_t>(rows / 8 + 2, 256), 4096);
}

std::optional<Statistics> classes_from_misfits(const Problem& problem, const Shards& rows, const Classification& scored,
                                               const Expectation& step, Random random) {
  const double least_gain = 1 + 1e-5 * step.statistics.total_mass();
  std::vector<uint64_t> numbers;
  for (const Misfit& misfit : step.misfits) numbers.push_back(misfit.row);
  std::sort(numbers.begin(), numbers.end());
  if (numbers.empty() || step.statistics.classes() >= problem.most_classes || step.statistics.total_mass() < 1)
    return {};
  const Sample sample(rows, numbers, 0);
  const Classification groups = classify_misfits(problem, sample, random);

  const ClassTables tables = problem.tables(scored, Estimate::kVariational);
  const Summing summing = problem.summing(problem.structure, scored.statistics);
  const auto nats_of = [&](const Statistics& statistics, double entropy) {
    problem.meter->add_work(problem.work.tables(statistics.classes()) / 2);
    const Statistics classes = occupied(statistics);
    return classes.classes() == 0 ? std::numeric_limits<double>::infinity()
                                  : problem.nats(problem.structure, problem.costs(problem.structure, classes), entropy);
  };
  Statistics statistics = step.statistics;
  double entropy = step.entropy;
  double nats = nats_of(statistics, entropy);
  for (size_t group = 0; group < groups.classes(); ++group) {
    std::vector<uint32_t> members;
    for (uint32_t row = 0; row < groups.labels.size(); ++row) {
      if (groups.labels[row] == group) members.push_back(row);
    }
    Table table(sample.table().shared_schema());
    table.append(sample.table().gather(members));
    problem.meter->add_work(problem.work.expect(members.size(), tables.classes));
    const Expectation shared = expect_rows(table, tables, summing);
    // Hidden scales and missing cells are guessed from the group itself, not from the classes that it fits so badly.
    Statistics own = shared.statistics.pooled();
    if (problem.structure.needs_guess(*problem.background))
      own = count_rows(table, {}, 1, problem.summing(problem.structure, problem.structure.widen(own)));
    auto [changed, changed_entropy] = with_group(statistics, entropy, shared, own);
    const double changed_nats = nats_of(changed, changed_entropy);
    if (changed_nats > nats - least_gain) continue;
    statistics = std::move(changed);
    entropy = changed_entropy;
    nats = changed_nats;
  }
  problem.meter->tally("misfits", groups.classes(), statistics.classes() - step.statistics.classes());
  if (statistics.classes() == step.statistics.classes()) return {};
  return occupied(statistics);
}

double try_misfits(const Problem& parent, const Shards& rows, Classification& classification, Random random) {
  const Problem problem = parent.with_structure(classification.structure);
  const Structure& structure = problem.structure;
  problem.meter->add_work(problem.work.expect(problem.rows(), classification.classes()));
  const Expectation step =
      rows.expect(structure.tables(classification.statistics, Estimate::kPredictive, problem.workers),
                  problem.summing(structure, classification.statistics),
                  {.misfits = misfits_for(problem.rows()), .reach = tuning::kSearchReach});
  const std::optional<Statistics> classes = classes_from_misfits(problem, rows, classification, step, random);
  if (!classes) return 0;
  Classification trial = adopt(problem, problem.structure_for(structure, *classes), *classes);
  return shorter(trial, classification) ? std::exchange(classification, std::move(trial)).nats - classification.nats
                                        : 0;
}

}  // namespace sortal
