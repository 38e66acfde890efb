#include <algorithm>

#include "search/misfits.h"
#include "search/moves.h"
#include "search/neighbourhoods.h"
#include "search/strategies/built_in.h"
#include "search/tune.h"

namespace sortal {

namespace {

enum class Step { kSplit, kMisfits, kGrow, kDissolve, kRegroupFew, kRegroup, kReheatLocally, kReheat, kRestarts, kProbe };

// Above this mean entropy, in nats a row, classes overlap so much that a split must let the neighbours adjust.
constexpr double kOverlapping = 0.15;

class Automatic : public Strategy {
 public:
  void run(const Round& round, Population& population) const override {
    if (round.first_sample && round.number == 0) return restart(round, population);
    const bool was_limited = round.number == 0 && 10 * population.best.classes() > supported_classes(round.problem);
    const bool creeping = !round.all_rows && round.gained && round.number % 8 == 4;
    if ((was_limited || creeping) && widen(round, population)) return;
    const std::vector<Step> steps = cycle(round, population);
    const Problem& problem = round.problem;
    Classification& best = population.best;
    const auto locally = [&](const Move& move) { try_in_neighbourhoods(problem, best, move, round.random); };
    switch (steps[(round.number - (round.first_sample ? 1 : 0)) % steps.size()]) {
      case Step::kSplit:
        return locally({"split", split, 1});
      case Step::kProbe:
        locally({"probe", probe, 1, 1});
        if (round.number % 16 < 3 && problem.meter->impure_classes() > best.classes() / 4) widen(round, population);
        return;
      case Step::kMisfits:
        return static_cast<void>(try_misfits(problem, round.rows, best, round.random));
      case Step::kGrow:
        return locally({"grow", grow, static_cast<size_t>(tune("gg", 7))});
      case Step::kDissolve:
        return locally({"dissolve", dissolve, static_cast<size_t>(tune("gd", 8))});
      case Step::kRegroupFew:
        return locally({"regroup", regroup, 2 + round.number % 2});
      case Step::kRegroup:
        return locally({"regroup", regroup, 6});
      case Step::kReheatLocally:
        return locally({"reheat", reheat, static_cast<size_t>(tune("gr", 13))});
      case Step::kReheat:
        return problem.meter->tally("reheat all", 1, population.offer(reheat(problem, best, round.random)) ? 1 : 0);
      case Step::kRestarts:
        return restart(round, population);
    }
  }

  size_t patience(const Round& round, const Population& population) const override {
    // While the sample's size is what limits the classes, more rows help more than more search.
    if (!round.last_sample && round.number > 0 && 2 * population.best.classes() > supported_classes(round.problem)) return 0;
    return cycle(round, population).size();
  }

 private:
  // As many classes as the rows could pay for, if each were very distinct.
  static size_t supported_classes(const Problem& problem) {
    return static_cast<size_t>(static_cast<double>(problem.rows()) / std::max(tune("rpc", 32), problem.work.parameters() / 6));
  }

  static size_t most_ways(const Round& round) {
    const double affordable = round.effort == Effort::kQuick ? 1e7 : round.effort == Effort::kNormal ? 4e7 : 3e8;
    size_t ways = std::clamp<size_t>(supported_classes(round.problem), 16, kMaxClasses);
    while (ways > 16 && round.problem.work.score(round.problem.rows(), ways) > affordable) ways = ways * 3 / 4;
    return ways;
  }

  // When each true class is scattered over many of the present ones, no split of one of those pays. A fresh start
  // with many more classes gathers them. Returns whether it gained.
  static bool widen(const Round& round, Population& population) {
    const size_t ways = most_ways(round);
    if (ways <= 2 * population.best.classes()) return false;
    const bool won = population.offer(divide(round.problem, population.best, ways, 2, round.random.branch(1 << 20)));
    round.problem.meter->tally("widen", 1, won ? 1 : 0);
    return won;
  }

  static std::vector<Step> cycle(const Round& round, const Population& population) {
    const Classification& best = population.best;
    if (getenv("T_cycle") && round.all_rows) {
      std::vector<Step> s;
      for (const char* c = getenv("T_cycle"); *c; ++c) s.push_back(Step(*c - '0'));
      return s;
    }
    const Problem& problem = round.problem;
    const double pass = problem.work.expect(problem.rows(), 4);
    const double cheap = round.effort == Effort::kThorough ? 3e7 : 5e5;
    std::vector<Step> steps = {Step::kProbe};
    if ((pass < cheap && (round.first_sample || round.all_rows || !problem.schema().real().empty())) || best.whole()) steps.push_back(Step::kSplit);
    if (round.all_rows || (round.gained && !round.first_sample)) steps.push_back(Step::kMisfits);
    const bool overlapping = best.entropy > kOverlapping * best.statistics.pooled().mass(0);
    const bool small = round.all_rows && pass < cheap;
    if (overlapping || small || (round.all_rows && best.whole())) steps.insert(steps.end(), {Step::kGrow, Step::kDissolve, Step::kRegroupFew});
    if (round.all_rows && (small || best.whole())) steps.insert(steps.end(), {Step::kReheat, Step::kRegroup});
    if (round.all_rows && round.first_sample) steps.push_back(Step::kRestarts);
    return steps;
  }

  static void restart(const Round& round, Population& population) {
    const bool costly = round.problem.work.expect(round.problem.rows(), 4) > 1e6 || !round.all_rows;
    const size_t count = round.effort == Effort::kThorough ? 8 : round.effort == Effort::kNormal && !costly ? 4 : 2;
    const Classification start = one_class(round.problem);
    const size_t most = std::max(most_ways(round), 2 * population.best.classes());
    const std::vector<Classification> found = run_restarts(round, population, count, [&](const Problem& problem, size_t number, Random random) {
      const size_t ways = std::clamp<size_t>(std::max(most >> (number % 4), problem.least_classes), 2, std::max<size_t>(problem.rows(), 2));
      return divide(problem, start, std::min(ways, kMaxClasses), 2, random);
    });
    if (population.best.classes() == 1) return;
    const Problem serial = round.problem.serial();
    std::vector<Classification> children(count / 2);
    round.problem.workers.loop(children.size(), round.problem.workers.count, [&](size_t number, int) {
      children[number] = crossover(serial, population.best, found[number]);
    });
    for (Classification& child : children) serial.meter->tally("crossover", 1, population.offer(std::move(child)) ? 1 : 0);
  }
};

}  // namespace

std::unique_ptr<Strategy> automatic_strategy() { return std::make_unique<Automatic>(); }

}  // namespace sortal
