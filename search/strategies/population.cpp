#include <algorithm>

#include "search/moves.h"
#include "search/neighbourhoods.h"
#include "search/side_by_side.h"
#include "search/strategies/built_in.h"

namespace sortal {

namespace {

constexpr size_t kMembers = 8;
constexpr size_t kChildren = 4;

class Evolution : public Strategy {
 public:
  void run(const Round& round, Population& population) const override {
    std::vector<Classification>& members = population.others;
    if (members.empty()) {
      const Classification start = one_class(round.problem);
      const size_t ways = std::min({2 * population.best.classes() + 14, round.problem.rows() + 1, kMaxClasses});
      members.push_back(population.best);
      for (Classification& member : run_restarts(
               round, population, kMembers - 1,
               [&](const Problem&problem, size_t, Random random) { return divide(problem, start, ways, 2, random); })) {
        members.push_back(std::move(member));
      }
      return;
    }
    std::vector<Classification> children =
        side_by_side(round.problem, kChildren, [&](const Problem& own, size_t number) {
          Random random = round.random.branch(number);
          const size_t first = random.below(members.size());
          const size_t second = (first + 1 + random.below(members.size() - 1)) % members.size();
          Classification child = crossover(own, members[first], members[second]);
          try_in_neighbourhoods(own, child, {"split", split, 1}, random.branch(0));
          return child;
        });
    for (Classification& child : children) {
      round.problem.meter->tally("crossover", 1, population.offer(child) ? 1 : 0);
      admit(members, std::move(child));
    }
  }

  size_t patience(const Round&, const Population&) const override { return 4; }

 private:
  // A child takes the place of the worst member, unless it is worse or repeats one.
  static void admit(std::vector<Classification>& members, Classification child) {
    const double same = tolerance_for(child);
    if (std::any_of(members.begin(), members.end(),
                    [&](const Classification& member) { return std::abs(member.nats - child.nats) < same; }))
      return;
    Classification& worst = *std::max_element(members.begin(), members.end(), shorter);
    if (shorter(child, worst)) worst = std::move(child);
  }
};

}  // namespace

std::unique_ptr<Strategy> population_strategy() { return std::make_unique<Evolution>(); }

}  // namespace sortal
