#include "engine/decide/learning/thresholds.h"

#include <boost/math/tools/toms748_solve.hpp>
#include <optional>

#include "engine/decide/diagram/solver.h"
#include "kernels/base/parallel.h"

namespace sortal::decide {
namespace {

class ThresholdFinder {
 public:
  ThresholdFinder(const StageTree& tree, const Belief& belief, size_t hypothesis, const PlanOptions& options)
      : tree_(tree),
        belief_(belief),
        hypothesis_(hypothesis),
        options_(options),
        resolution_(options.look_ahead ? 1e-4 : 1e-11) {}

  std::vector<Threshold> find() {
    const std::vector<double> grid =
        options_.look_ahead ? std::vector{0.01, 0.15, 0.29, 0.43, 0.57, 0.71, 0.85, 0.99} : std::vector{1e-6, 1 - 1e-6};
    std::vector<Probe> probes(grid.size());
    parallel_for(grid.size(), options_.look_ahead ? options_.threads : 1,
                 [&](size_t i, int) { probes[i] = probe(grid[i], 1); });
    for (size_t i = 0; i + 1 < probes.size(); ++i) narrow(probes[i], probes[i + 1]);
    return std::move(found_);
  }

 private:
  struct Probe {
    double at = 0;
    Rollback best;
  };

  Probe probe(double at, int threads) const {
    const Belief belief = belief_.with_marginal(hypothesis_, {at, 1 - at});
    PlanOptions options = options_;
    options.threads = threads;
    Probe result{at, {}};
    tree_.solve(belief.probabilities(),
                options.look_ahead ? Plan(tree_, belief, options).later(0, options.stages) : std::vector<double>(),
                result.best);
    return result;
  }

  // Finds where the policies of the two probes tie. If a third beats both on the way, each side of it is searched.
  void narrow(const Probe& low, const Probe& high) {
    if (low.best.same_policy(high.best)) return;
    std::optional<Probe> third;
    Probe below = low;  // The nearest on each side, since choices off the path change at other beliefs.
    Probe above = high;
    const auto lead = [&](const Probe& here) {
      const double lower = here.best.total_under(tree_, low.best);
      const double upper = here.best.total_under(tree_, high.best);
      const double rounding = kTie + 1e-12 * std::abs(lower);
      if (low.at < here.at && here.at < high.at && here.best.total() > std::max(lower, upper) + rounding) third = here;
      if (here.best.same_policy(low.best) && here.at > below.at) below = here;
      if (here.best.same_policy(high.best) && here.at < above.at) above = here;
      return third ? 0 : lower - upper;  // A root ends the search.
    };
    std::uintmax_t probes_left = 60;
    const auto [from, to] = boost::math::tools::toms748_solve(
        [&](double at) { return lead(probe(at, options_.threads)); }, low.at, high.at, std::max(lead(low), 0.0),
        std::min(lead(high), 0.0), [&](double a, double b) { return b - a <= resolution_; }, probes_left);
    if (third) {
      narrow(low, *third);
      return narrow(*third, high);
    }
    const double root = (from + to) / 2;
    // For one stage the lines are straight, and the search hits the root without closing in on it.
    constexpr double kBeside = 1e-7;
    if (!options_.look_ahead) {
      below = probe(std::max(root - kBeside, low.at), 1);
      above = probe(std::min(root + kBeside, high.at), 1);
    }
    const bool apart = !below.best.same_policy(above.best);
    record(root, apart ? below.best : low.best, apart ? above.best : high.best);
  }

  void record(double belief, const Rollback& below, const Rollback& above) {
    // A probe that falls on a threshold may mix the policies of its two sides, and then finds it twice.
    if (found_.empty() || belief - found_.back().belief > std::max(resolution_, 1e-9)) {
      found_.push_back({belief, {}});
      before_last_ = below;
    }
    const Rollback& before = before_last_;
    std::vector<Threshold::Change>& changes = found_.back().changes = {};
    for (size_t index = 0; index < tree_.branches.size(); ++index) {
      if (before.choice[index] == above.choice[index] || !(before.followed[index] || above.followed[index])) continue;
      changes.push_back({static_cast<int>(index), tree_.branches[before.choice[index]].value,
                         tree_.branches[above.choice[index]].value});
    }
    if (changes.empty()) found_.pop_back();
  }

  const StageTree& tree_;
  const Belief& belief_;
  size_t hypothesis_;
  PlanOptions options_;
  double resolution_;
  std::vector<Threshold> found_;
  Rollback before_last_;  // The policy below the last threshold.
};

}  // namespace

std::vector<Threshold> find_thresholds(const StageTree& tree, const Belief& belief, size_t hypothesis,
                                       const PlanOptions& options) {
  return ThresholdFinder(tree, belief, hypothesis, options).find();
}

}  // namespace sortal::decide
