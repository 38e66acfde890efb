#include <algorithm>

#include "search/moves.h"
#include "search/moves/merge.h"
#include "search/moves/row_moves.h"
#include "search/moves/seeds.h"
#include "search/strategies/built_in.h"

namespace sortal {

namespace {

class Greedy : public Strategy {
 public:
  void run(const Round& round, Population& population) const override {
    constexpr size_t kRestarts = 4;
    const Roles roles = open_roles(round.problem, population.best);
    const size_t classes = std::max(population.best.classes(), round.problem.least_classes);
    run_restarts(round, population, kRestarts, [&](const Problem& problem, size_t, Random random) {
      const Problem open = problem.with_roles(roles);
      const size_t ways = std::min({classes + 1 + random.below(classes + 16), problem.rows(), kMaxClasses});
      Classification found = seed_at_random(open, ways, random.branch(0));
      descend(open, found, tolerance_for(found), 50);
      merge_greedily(problem, found, roles);
      problem.rescore(found);
      settle(problem, found);
      return found;
    });
  }
};

}  // namespace

std::unique_ptr<Strategy> greedy_strategy() { return std::make_unique<Greedy>(); }

}  // namespace sortal
