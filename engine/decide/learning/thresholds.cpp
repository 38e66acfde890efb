#include "engine/decide/learning/thresholds.h"

#include <algorithm>

#include "kernels/base/parallel.h"

namespace sortal::decide {
namespace {

class ThresholdFinder {
 public:
  ThresholdFinder(const StageTree& tree, const Belief& belief, size_t hypothesis, const PlanOptions& options)
      : tree_(tree), belief_(belief), hypothesis_(hypothesis), options_(options) {}

  std::vector<Threshold> find() {
    const std::vector<double> grid =
        options_.look_ahead ? std::vector{0.01, 0.15, 0.29, 0.43, 0.57, 0.71, 0.85, 0.99} : std::vector{1e-6, 1 - 1e-6};
    std::vector<Probe> probes(grid.size());
    parallel_for(grid.size(), options_.look_ahead ? options_.threads : 1,
                 [&](size_t i, int) { probes[i] = probe(grid[i], 1); });
    for (size_t i = 0; i + 1 < probes.size(); ++i) narrow(probes[i], probes[i + 1], nullptr, 0);
    return std::move(found_);
  }

 private:
  struct Probe {
    double at = 0;
    std::vector<double> belief;
    std::vector<double> later;
    Rollback best;
  };

  Probe probe(double at, int threads) const {
    const Belief belief = belief_.with_marginal(hypothesis_, {at, 1 - at});
    Probe result{at, belief.probabilities(), {}, {}};
    PlanOptions options = options_;
    options.threads = threads;
    if (options.look_ahead) result.later = Plan(tree_, belief, options).later(0, options.stages);
    result.best.run(tree_, result.belief, result.later);
    return result;
  }

  // What is lost at one probe by following the policy of another.
  double regret(const Probe& here, const Probe& other) const {
    Rollback borrowed;
    borrowed.run(tree_, here.belief, here.later, &other.best);
    return std::max(here.best.total() - borrowed.total(), 0.0);
  }

  // Where the two policies tie, by inverse quadratic interpolation through a third probe. Looking ahead, their values
  // are curves, and a chord alone would close in from one side only.
  double curved_crossing(const Probe& low, const Probe& high, const Probe& third) const {
    const auto lead = [&](const Probe& here) { return regret(here, high) - regret(here, low); };
    const double a = lead(low);
    const double b = lead(high);
    const double c = lead(third);
    return low.at * b * c / ((a - b) * (a - c)) + high.at * a * c / ((b - a) * (b - c)) +
           third.at * a * b / ((c - a) * (c - b));
  }

  // Probes where the two policies' values cross, which for one stage are straight lines. If that is slow to close
  // in, as on a run of ties, it halves the interval instead.
  void narrow(const Probe& low, const Probe& high, const Probe* third, int attempts) {
    constexpr int kCrossingAttempts = 6;
    if (low.best.same_policy(tree_, high.best)) return;
    const double resolution = options_.look_ahead ? 4e-5 : 1e-7;
    const double left = regret(low, high);
    const double right = regret(high, low);
    const double middle = (low.at + high.at) / 2;
    const double crossing = left + right > 0 ? low.at + (high.at - low.at) * left / (left + right) : middle;
    if (high.at - low.at <= 2.5 * resolution) return record(crossing, low.best, high.best);
    const double curved = third && options_.look_ahead ? curved_crossing(low, high, *third) : crossing;
    const double guess = low.at < curved && curved < high.at ? curved : crossing;
    const double at =
        attempts < kCrossingAttempts ? std::clamp(guess, low.at + resolution, high.at - resolution) : middle;
    const Probe inner = probe(at, options_.threads);
    const bool is_new = !inner.best.same_policy(tree_, low.best) && !inner.best.same_policy(tree_, high.best);
    narrow(low, inner, &high, is_new ? 0 : attempts + 1);
    narrow(inner, high, &low, is_new ? 0 : attempts + 1);
  }

  void record(double belief, const Rollback& below, const Rollback& above) {
    Threshold& threshold = found_.emplace_back();
    threshold.belief = belief;
    for (size_t index = 0; index < tree_.branches.size(); ++index) {
      if (below.choice[index] == above.choice[index] || !(below.followed[index] || above.followed[index])) continue;
      threshold.changes.push_back({static_cast<int>(index), tree_.branches[below.choice[index]].value,
                                   tree_.branches[above.choice[index]].value});
    }
  }

  const StageTree& tree_;
  const Belief& belief_;
  size_t hypothesis_;
  PlanOptions options_;
  std::vector<Threshold> found_;
};

}  // namespace

std::vector<Threshold> find_thresholds(const StageTree& tree, const Belief& belief, size_t hypothesis,
                                       const PlanOptions& options) {
  return ThresholdFinder(tree, belief, hypothesis, options).find();
}

}  // namespace sortal::decide
