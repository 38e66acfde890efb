// Runs search strategies against each other on a table, with the same seeds and the same budget.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "search/options.h"

namespace sortal {

class Shards;

struct ContestRules {
  SearchOptions search;  // For every run, apart from the strategy. Its seed is the first seed.
  std::vector<std::string> strategies;
  size_t seeds = 5;
  double tolerance = 0.001;  // A table's target is this share above the shortest length that any run found.
};

struct ContestRun {
  uint64_t seed = 0;
  size_t classes = 0;
  double bits = 0;
  double seconds = 0;
  double work = 0;
  StopReason stop = StopReason::kConverged;
  std::vector<TracePoint> trace;  // Ends with the result.
  std::vector<MoveTally> moves;
};

// One strategy on one table: a run for each seed, or none and the reason.
struct Entrant {
  std::vector<ContestRun> runs;
  std::string refusal;
};

struct Heat {
  std::string table;
  uint64_t rows = 0;
  size_t columns = 0;
  std::optional<double> given_target_bits;
  std::vector<Entrant> entrants;  // In the order of the rules' strategies.
};

struct Contest {
  ContestRules rules;
  std::vector<Heat> heats;
};

// Throws UsageError for an unknown or repeated strategy, a missing budget, or a value out of range.
void check_rules(const ContestRules& rules);

// Throws the first refusal as a UsageError if no strategy can take the table.
Heat run_heat(const std::string& table, const Shards& rows, const ContestRules& rules,
              const std::function<void(const std::string& strategy, const ContestRun&)>& run_ended);

// Such as "5 seeds from 1, at most 2 s a run, mixture objective, 2 threads".
std::string describe_rules(const ContestRules& rules);

}  // namespace sortal
