#include "search/strategy.h"

#include <fmt/core.h>

#include "kernels/base/errors.h"
#include "search/search.h"
#include "search/side_by_side.h"
#include "search/strategies/built_in.h"

namespace sortal {

namespace {

struct Entry {
  StrategyInfo info;
  std::shared_ptr<const Strategy> strategy;
};

std::vector<Entry>& registry() {
  static std::vector<Entry> entries = {
      {{"auto", "restarts, splits, merges and annealing together"}, automatic_strategy()},
      {{"greedy", "restarts from too many random classes, with row moves and merges"}, greedy_strategy()},
      {{"em", "restarts of EM over a range of K, with no splits or merges"}, em_strategy()},
      {{"split-merge", "splits, merges and dissolves, from one class"}, split_merge_strategy()},
      {{"gibbs", "annealed Gibbs sampling over partitions"}, gibbs_strategy()},
      {{"population", "a population with crossover and mutation"}, population_strategy()},
      {{"exhaustive", "every partition of a table of up to 12 rows"}, exhaustive_strategy()},
  };
  return entries;
}

}  // namespace

bool Population::offer(Classification found) {
  if (!shorter(found, best)) return false;
  best = std::move(found);
  return true;
}

bool Population::offer_restart(Classification found) {
  restarts.push_back(found.nats);
  return offer(std::move(found));
}

void add_strategy(std::string name, std::string description, std::unique_ptr<Strategy> strategy) {
  std::erase_if(registry(), [&](const Entry& entry) { return entry.info.name == name; });
  registry().push_back({{std::move(name), std::move(description)}, std::move(strategy)});
}

const Strategy& find_strategy(const std::string& name) {
  std::string known;
  for (const Entry& entry : registry()) {
    if (entry.info.name == name) return *entry.strategy;
    known += (known.empty() ? "" : ", ") + entry.info.name;
  }
  throw UsageError(fmt::format("there is no strategy '{}'; choose from {}", name, known));
}

std::vector<StrategyInfo> strategies() {
  std::vector<StrategyInfo> all;
  for (const Entry& entry : registry()) all.push_back(entry.info);
  return all;
}

std::vector<Classification> run_restarts(const Round& round, Population& population, size_t count,
                                         const std::function<Classification(const Problem&, size_t, Random)>& start) {
  std::vector<Classification> found = side_by_side(round.problem, count, [&](const Problem& own, size_t number) {
    return start(own, number, round.random.branch(1000 + number));
  });
  for (const Classification& result : found)
    round.problem.meter->tally("restart", 1, population.offer_restart(result) ? 1 : 0);
  return found;
}

}  // namespace sortal
