#include "engine/bench/contest.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/model/names.h"
#include "engine/system/stopwatch.h"
#include "kernels/base/errors.h"
#include "search/search.h"

namespace sortal {
namespace {

constexpr size_t kMostSeeds = 10000;

void check_strategy_names(const std::vector<std::string>& names) {
  const std::vector<StrategyInfo> known = strategies();
  for (const std::string& name : names) {
    if (std::none_of(known.begin(), known.end(), [&](const StrategyInfo& info) { return info.name == name; })) {
      std::string choices;
      for (const StrategyInfo& info : known) choices += (choices.empty() ? "" : ", ") + info.name;
      throw UsageError(fmt::format("there is no strategy '{}'; choose from {}", name, choices));
    }
    if (std::count(names.begin(), names.end(), name) > 1) {
      throw UsageError(fmt::format("the strategy '{}' is named twice; name each once", name));
    }
  }
}

ContestRun timed_run(const Shards& rows, const SearchOptions& options) {
  const Stopwatch watch;
  SearchResult result = search(rows, options);
  const TracePoint end{watch.seconds(), result.work, rows.rows(), result.statistics.classes(), result.length.total()};
  result.trace.push_back(end);
  return {.seed = options.seed,
          .classes = end.classes,
          .bits = to_bits(end.nats),
          .seconds = end.seconds,
          .work = end.work,
          .stop = result.stop,
          .trace = std::move(result.trace),
          .moves = std::move(result.moves)};
}

}  // namespace

void check_rules(const ContestRules& rules) {
  check_strategy_names(rules.strategies);
  if (rules.strategies.empty()) throw UsageError("name at least one strategy");
  if (rules.seeds < 1 || rules.seeds > kMostSeeds) throw UsageError(fmt::format("--seeds takes 1 to {}", kMostSeeds));
  if (!(rules.tolerance >= 0 && rules.tolerance <= 1)) throw UsageError("--tolerance takes 0 to 100 percent");
  const double work = rules.search.work_limit.value_or(1);
  if (!(work > 0) || !std::isfinite(work)) throw UsageError("--work-limit takes a number above 0, such as 1e9");
  if (!(rules.search.time_limit > 0)) throw UsageError("--time-limit takes a number of seconds above 0");
  if (rules.search.use_whole_budget && !rules.search.work_limit && !std::isfinite(rules.search.time_limit)) {
    throw UsageError("the runs would never end; give a finite --time-limit or --work-limit");
  }
}

Heat run_heat(const std::string& table, const Shards& rows, const ContestRules& rules,
              const std::function<void(const std::string& strategy, const ContestRun&)>& run_ended) {
  Heat heat{table, rows.rows(), rows.schema().columns().size(), {}, std::vector<Entrant>(rules.strategies.size())};
  SearchOptions options = rules.search;
  options.join = false;
  // The strategies take turns, so that a change in the machine's load falls on all of them alike.
  for (size_t round = 0; round < rules.seeds; ++round, ++options.seed) {
    for (size_t i = 0; i < heat.entrants.size(); ++i) {
      Entrant& entrant = heat.entrants[i];
      if (!entrant.refusal.empty()) continue;
      options.strategy = rules.strategies[i];
      try {
        entrant.runs.push_back(timed_run(rows, options));
        run_ended(options.strategy, entrant.runs.back());
      } catch (const UsageError& refusal) {
        entrant = {{}, refusal.what()};
      }
    }
  }
  if (std::all_of(heat.entrants.begin(), heat.entrants.end(), [](const Entrant& one) { return one.runs.empty(); })) {
    throw UsageError(fmt::format("{}: {}", table, heat.entrants[0].refusal));
  }
  return heat;
}

std::string describe_rules(const ContestRules& rules) {
  const SearchOptions& search = rules.search;
  std::string budget = std::isfinite(search.time_limit) ? fmt::format("{:g} s", search.time_limit) : "";
  if (search.work_limit)
    budget += fmt::format("{}{:g} units of work", budget.empty() ? "" : " or ", *search.work_limit);
  return fmt::format("{} seed{} from {}, {}{} a run, {} objective, {} thread{}", rules.seeds,
                     rules.seeds == 1 ? "" : "s", search.seed, search.use_whole_budget ? "" : "at most ", budget,
                     name_of(search.message.objective), search.threads, search.threads == 1 ? "" : "s");
}

}  // namespace sortal
