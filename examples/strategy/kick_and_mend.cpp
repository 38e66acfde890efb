// A new search strategy in one file: iterated local search. docs/search.md explains how to build and compare it.
#include <memory>

#include "search/moves.h"
#include "search/neighbourhoods.h"
#include "search/strategy.h"

namespace {

using namespace sortal;

class KickAndMend : public Strategy {
 public:
  void run(const Round& round, Population& population) const override {
    constexpr int kSweeps = 10;
    Classification trial = reheat(round.problem, population.best, kSweeps, round.random.branch(0));
    try_in_neighbourhoods(round.problem, trial, {"split", split, 1}, round.random.branch(1));
    round.problem.meter->tally("kick", 1, population.offer(std::move(trial)) ? 1 : 0);
  }

  size_t patience(const Round& /*round*/, const Population& /*population*/) const override { return 3; }
};

[[maybe_unused]] const bool kAdded = [] {
  add_strategy("kick-and-mend", "reheats the best classification, then splits", std::make_unique<KickAndMend>());
  return true;
}();

}  // namespace
