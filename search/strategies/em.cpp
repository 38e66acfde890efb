#include <algorithm>

#include "search/em.h"
#include "search/moves.h"
#include "search/moves/row_moves.h"
#include "search/moves/seeds.h"
#include "search/strategies/built_in.h"

namespace sortal {

namespace {

class Em : public Strategy {
 public:
  void run(const Round& round, Population& population) const override {
    constexpr size_t kRestarts = 6;
    const Roles roles = open_roles(round.problem, population.best);
    const Statistics all = population.best.statistics.pooled();
    const size_t classes = population.best.classes();
    run_restarts(round, population, kRestarts, [&](const Problem& problem, size_t number, Random random) {
      // From one class fewer than the best so far, up to about twice as many.
      const size_t wanted = classes - 1 + number + random.below(1 + classes * number / kRestarts);
      const size_t ways = std::clamp(std::max<size_t>(wanted, 2), problem.least_classes, problem.most_classes);
      const Problem open = problem.with_roles(roles);
      Classification found = em_step(open, open.structure,
                                     lean_towards_rows(open, all.of(0), ways, [&] { return draw_row(open, random); }));
      const Patience patience{tolerance_for(found), 200};
      run_em(open, found, patience);
      if (problem.fractions()) {
        problem.rescore(found);
        run_em(problem, found, patience);
      } else {
        found = assign_rows(problem, found.structure, found.statistics);
        descend(problem, found, patience.tolerance, patience.most_steps);
      }
      return found;
    });
  }
};

}  // namespace

std::unique_ptr<Strategy> em_strategy() { return std::make_unique<Em>(); }

}  // namespace sortal
