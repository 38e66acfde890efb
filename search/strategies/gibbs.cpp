#include <algorithm>

#include "search/moves.h"
#include "search/moves/row_moves.h"
#include "search/moves/seeds.h"
#include "search/strategies/built_in.h"

namespace sortal {

namespace {

// Two chains cool side by side. One starts at random with classes to spare; the other from the best so far.
class Gibbs : public Strategy {
 public:
  void run(const Round& round, Population& population) const override {
    constexpr int kQuickSweeps = 40;
    constexpr int kExactSweeps = 3;
    constexpr double kHottest = 1.2;
    constexpr double kColdest = 0.3;
    const Classification& best = population.best;
    const Roles roles = open_roles(round.problem, best);
    run_restarts(round, population, 2, [&](const Problem& problem, size_t chain, Random random) {
      const Problem open = problem.with_roles(roles);
      const size_t ways =
          std::min({std::max(best.classes() * 3 / 2 + 8, problem.least_classes), problem.rows(), kMaxClasses});
      Classification state = chain == 0 ? seed_at_random(open, ways, random.branch(0))
                                        : assign_rows(open, open.structure, best.statistics);
      // Drawing all rows at once is close to the exact sampler, and far quicker, but cannot open a class.
      const int sweeps = kQuickSweeps + kExactSweeps;
      for (int sweep = 0; sweep < sweeps && !problem.meter->stopped(); ++sweep) {
        const double temperature = kHottest + (kColdest - kHottest) * sweep / (sweeps - 1);
        if (sweep % (sweeps / kExactSweeps) == sweeps / kExactSweeps - 1) {
          gibbs_sweep(open, state, temperature, random.branch(1 + sweep));
        } else {
          sweep_at_once(open, state, temperature, random.branch(1 + sweep));
        }
      }
      problem.rescore(state);
      settle(problem, state);
      return state;
    });
  }
};

}  // namespace

std::unique_ptr<Strategy> gibbs_strategy() { return std::make_unique<Gibbs>(); }

}  // namespace sortal
