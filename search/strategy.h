// A strategy decides which moves to try. The driver gives it ever larger samples, one round at a time, and decides
// when to stop. A strategy keeps nothing between rounds but its population, so a search can resume from any round.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernels/base/random.h"
#include "kernels/rows/shards.h"
#include "search/problem.h"

namespace sortal {

struct Round {
  const Problem& problem;
  const Shards& rows;  // The problem's rows.
  Effort effort;
  Random random;
  size_t number;      // On this sample, from 0.
  size_t last_gain;   // How many of those it took to make the latest progress; 0 if none has.
  bool first_sample;  // And no start was given.
  bool last_sample;
  bool all_rows;  // The sample is the whole table.
};

struct Population {
  // Keeps `found` if it is the shortest so far, and says whether it was.
  bool offer(Classification found);
  // The same, for the result of an independent start, which is counted.
  bool offer_restart(Classification found);

  Classification best;                 // One class at first, or the start that was given.
  std::vector<Classification> others;  // The strategy's own. Emptied when the sample grows.
  std::vector<double> restarts;        // The length that each reached.
};

class Strategy {
 public:
  virtual ~Strategy() = default;

  virtual void run(const Round& round, Population& population) const = 0;
  // How many rounds in a row must gain nothing before the sample counts as searched.
  virtual size_t patience(const Round& /*round*/, const Population& /*population*/) const { return 2; }
  // For an exact strategy: the most rows that it can take. It gets them all, uncollapsed, for one round.
  virtual std::optional<size_t> exact_up_to() const { return {}; }
};

// Makes a strategy available by name. Not safe to call while a search runs.
void add_strategy(std::string name, std::string description, std::unique_ptr<Strategy> strategy);

// Throws UsageError for an unknown name.
const Strategy& find_strategy(const std::string& name);

// Runs `count` independent starts side by side, each on one thread, and offers their results in order.
std::vector<Classification> run_restarts(const Round& round, Population& population, size_t count,
                                         const std::function<Classification(const Problem&, size_t, Random)>& start);

}  // namespace sortal
