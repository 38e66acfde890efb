#include "search/moves.h"
#include "search/neighbourhoods.h"
#include "search/strategies/built_in.h"

namespace sortal {

namespace {

constexpr Move kSplitMergeMoves[] = {
    {"split", split, 1}, {"regroup", regroup, 2}, {"grow", grow, 7}, {"dissolve", dissolve, 8}};

class SplitMerge : public Strategy {
 public:
  void run(const Round& round, Population& population) const override {
    try_in_neighbourhoods(round.problem, population.best, kSplitMergeMoves[round.number % std::size(kSplitMergeMoves)],
                          round.random);
  }

  size_t patience(const Round&, const Population&) const override { return std::size(kSplitMergeMoves); }
};

}  // namespace

std::unique_ptr<Strategy> split_merge_strategy() { return std::make_unique<SplitMerge>(); }

}  // namespace sortal
