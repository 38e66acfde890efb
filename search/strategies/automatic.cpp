#include <algorithm>

#include "search/moves.h"
#include "search/moves/misfits.h"
#include "search/moves/sow.h"
#include "search/neighbourhoods.h"
#include "search/schedule.h"
#include "search/side_by_side.h"
#include "search/strategies/built_in.h"
#include "search/tuning.h"

namespace sortal {

namespace {

using Step = void (*)(const Round&, Population&);

constexpr Move kGrow{"grow", grow, 15};
constexpr Move kDissolve{"dissolve", dissolve, 16};

template <class Value>
Value by_effort(const Round& round, Value quick, Value normal, Value thorough) {
  return round.effort == Effort::kQuick ? quick : round.effort == Effort::kNormal ? normal : thorough;
}

// Whether a pass over the sample is so quick that any move is worth a try.
bool is_small(const Round& round) {
  return round.problem.work.expect(round.problem.rows(), 4) < by_effort(round, 1e5, 5e5, 3e7);
}

size_t most_ways(const Round& round) {
  size_t ways = std::clamp<size_t>(supported_classes(round.problem), 16, kMaxClasses);
  while (ways > 16 && round.problem.work.score(round.problem.rows(), ways) > by_effort(round, 1e7, 4e7, 3e8))
    ways = ways * 3 / 4;
  return ways;
}

// Otherwise a probe goes first, to see whether there is any need.
bool is_cheap_to_widen(const Round& round) {
  return round.problem.work.score(round.problem.rows(), most_ways(round)) < by_effort(round, 4e6, 4e6, 1e8);
}

void offer(const Round& round, Population& population, const char* move, Classification found) {
  round.problem.meter->tally(move, 1, population.offer(std::move(found)) ? 1 : 0);
}

void locally(const Round& round, Population& population, Move move) {
  if (!is_small(round)) move.least_trials = std::min<size_t>(move.least_trials, 2);
  try_in_neighbourhoods(round.problem, population.best, move, round.random);
}

void restart(const Round& round, Population& population) {
  const size_t count = by_effort(round, 2, is_small(round) && round.all_rows ? 4 : 2, 8);
  const Classification start = one_class(round.problem);
  const size_t most = std::max(most_ways(round), 2 * population.best.classes());
  const std::vector<Classification> found =
      run_restarts(round, population, count, [&](const Problem& problem, size_t number, Random random) {
        const size_t ways =
            std::min({std::max(most >> (number % 4), problem.least_classes), problem.rows(), kMaxClasses});
        return divide(problem, start, std::max<size_t>(ways, 2), 2, random);
      });
  if (population.best.classes() == 1 || !round.last_sample) return;
  std::vector<Classification> children = side_by_side(round.problem, count / 2, [&](const Problem& own, size_t number) {
    return crossover(own, population.best, found[number]);
  });
  for (Classification& child : children) offer(round, population, "crossover", std::move(child));
}

// When each true class is scattered over many of the present ones, no split of one of those pays. A fresh start with
// many more classes gathers them.
void widen(const Round& round, Population& population) {
  const size_t ways = most_ways(round);
  if (ways <= 2 * population.best.classes()) return;
  offer(round, population, "widen", divide(round.problem, population.best, ways, 2, round.random.branch(1 << 20)));
}

void probe_all(const Round& round, Population& population) {
  locally(round, population, {"probe", probe, 1, 1});
  const bool crowded = round.problem.meter->crowded_mass() > round.problem.background->total.mass(0) / 4;
  if (crowded && round.number % 16 < 3) widen(round, population);
}

void split_all(const Round& round, Population& population) { locally(round, population, {"split", split, 1}); }
void grow_some(const Round& round, Population& population) { locally(round, population, kGrow); }
void dissolve_some(const Round& round, Population& population) { locally(round, population, kDissolve); }

void regroup_all(const Round& round, Population& population) {
  locally(round, population, {"regroup", regroup, 2 + Random(round.random).below(3)});
}

void seed_misfits(const Round& round, Population& population) {
  try_misfits(round.problem, round.rows, population.best, round.random);
}

// Anneals a copy, the more slowly the longer the search has gone on, and then takes the best parts of both.
void reheat_and_cross(const Round& round, Population& population) {
  const Problem& problem = round.problem;
  const double affordable =
      by_effort(round, 5e7, 2e8, 1e9) / problem.work.expect(problem.rows(), population.best.classes());
  const double sweeps = std::min({12 + 1.5 * static_cast<double>(round.number), std::max(affordable, 6.0),
                                  static_cast<double>(problem.rows()), 400.0});
  Classification other = reheat(problem, population.best, static_cast<int>(sweeps), round.random.branch(0));
  for (uint64_t polish = 0; other.whole() && polish < 2; ++polish) {
    try_in_neighbourhoods(problem, other, kDissolve, round.random.branch(1 + 2 * polish));
    try_in_neighbourhoods(problem, other, kGrow, round.random.branch(2 + 2 * polish));
  }
  offer(round, population, "reheat", other);
  if (other.nats != population.best.nats)
    offer(round, population, "crossover", crossover(problem, population.best, other));
}

void sow_all(const Round& round, Population& population) {
  offer(round, population, "sow", sow(round.problem, population.best, intensity_of(round.effort), round.random));
}

// The steps to take in turn. Distinct classes in a large table need only the cheap ones.
std::vector<Step> cycle(const Round& round, const Classification& best) {
  // Above this mean entropy, in nats a row, classes overlap so much that a split must let the neighbours adjust.
  constexpr double kOverlapping = 0.15;
  constexpr size_t kLongSearch = 5;
  const bool overlapping = best.entropy > kOverlapping * best.statistics.total_mass();
  const bool rugged =
      round.last_sample && ((round.all_rows && (is_small(round) || best.whole())) || round.last_gain >= kLongSearch);
  // A probe cannot see two classes that differ in one real column alone.
  const bool unseen = round.first_sample || !round.problem.schema().real().empty();
  // Nor does it look at columns that are sent together.
  const bool joint = best.structure.has_joint();

  std::vector<Step> steps = {probe_all};
  if (round.all_rows || (round.last_gain > 0 && !round.first_sample)) steps.push_back(seed_misfits);
  if (rugged || joint || (unseen && is_small(round))) steps.push_back(split_all);
  if (rugged || overlapping) steps.insert(steps.end(), {grow_some, dissolve_some});
  if (rugged) steps.insert(steps.end(), {regroup_all, grow_some, dissolve_some, reheat_and_cross});
  if (rugged && round.first_sample) steps.push_back(restart);
  return steps;
}

class Automatic : public Strategy {
 public:
  void run(const Round& round, Population& population) const override {
    if (round.problem.schema().sparse() != nullptr) return sow_all(round, population);
    if (round.first_sample && round.number == 0) return restart(round, population);
    // A few classes that are not enough are soon mended by splits.
    const bool was_limited = round.number == 0 && population.best.classes() > 16 &&
                             10 * population.best.classes() > supported_classes(round.problem);
    const bool creeping = !round.all_rows && round.last_gain >= 3 && round.number % 8 == 4;
    const double before = population.best.nats;
    // Many classes that lie close together look like one until nearly all are found at once.
    const bool alone = round.number == 0 && population.best.classes() == 1 && !round.problem.schema().real().empty();
    // So do many faint ones, which splits would peel off one by one. That is worth a dear start.
    constexpr double kFaintEntropy = 0.5;
    const bool faint = round.last_sample && !round.first_sample && round.number == 1 && round.last_gain == 1 &&
                       population.best.classes() <= tuning::kFewClasses &&
                       population.best.entropy > kFaintEntropy * population.best.statistics.total_mass();
    if (faint || ((was_limited || creeping || alone) && is_cheap_to_widen(round))) widen(round, population);
    if (population.best.nats < before) return;
    const std::vector<Step> steps = cycle(round, population.best);
    steps[(round.number - (round.first_sample ? 1 : 0)) % steps.size()](round, population);
  }

  size_t patience(const Round& round, const Population& population) const override {
    if (round.problem.schema().sparse() != nullptr) return round.effort == Effort::kThorough ? 3 : 1;
    // While the sample's size is what limits the classes, more rows help more than more search.
    if (!round.last_sample && round.number > 0 && 2 * population.best.classes() > supported_classes(round.problem))
      return 0;
    return cycle(round, population.best).size() + (round.first_sample && round.last_gain == 0 ? 1 : 0);
  }
};

}  // namespace

std::unique_ptr<Strategy> automatic_strategy() { return std::make_unique<Automatic>(); }

}  // namespace sortal
