#include "engine/decide/sensitivity/distribution.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "kernels/base/option_spelling.h"

namespace sortal::decide {
namespace {

using Outcome = UtilityDistribution::Outcome;
using Outcomes = std::vector<Outcome>;

// Replaces each run of sorted outcomes that spans at most `width_at` its start by one at its mean.
template <class Width>
void pool_within(Outcomes& outcomes, const Width& width_at) {
  size_t kept = 0;
  for (size_t next = 0; next < outcomes.size();) {
    const double start = outcomes[next].utility;
    const double width = width_at(start);
    double mass = 0;
    double moment = 0;
    for (; next < outcomes.size() && outcomes[next].utility - start <= width; ++next) {
      mass += outcomes[next].probability;
      moment += outcomes[next].probability * (outcomes[next].utility - start);
    }
    if (mass > 0) outcomes[kept++] = {start + moment / mass, mass};
  }
  outcomes.resize(kept);
}

struct Moments {
  double mean = 0;
  double deviation = 0;
};

// The probabilities need not sum to 1.
Moments moments_of(const Outcomes& outcomes) {
  double mass = 0;
  double sum = 0;
  for (const auto& [utility, probability] : outcomes) {
    mass += probability;
    sum += probability * (utility - outcomes[0].utility);
  }
  const double mean = outcomes[0].utility + sum / mass;
  double squares = 0;
  for (const auto& [utility, probability] : outcomes) squares += probability * (utility - mean) * (utility - mean);
  return {mean, std::sqrt(squares / mass)};
}

// Pools finely near the mean and coarsely in the tails, which leaves at most 3,000 outcomes. Pooling narrows the
// spread, and would do so again at every step, so the result is stretched back.
void coarsen(Outcomes& outcomes) {
  const Moments before = moments_of(outcomes);
  const double unit = std::max(before.deviation, 1e-6 * (outcomes.back().utility - outcomes.front().utility));
  pool_within(outcomes, [&](double utility) { return (unit + std::abs(utility - before.mean)) / 100; });
  const double deviation = moments_of(outcomes).deviation;
  if (deviation == 0) return;
  for (Outcome& outcome : outcomes)
    outcome.utility = before.mean + (outcome.utility - before.mean) * before.deviation / deviation;
}

// Goes forward through the nodes. A state is a combination of values of the nodes that are still needed, with the
// distribution of the utility gathered so far. Only states that can occur are held.
class UtilitySweep {
 public:
  UtilitySweep(const Diagram& diagram, const Strategy& strategy, size_t max_states)
      : diagram_(diagram),
        tables_(diagram.nodes.size()),
        parents_(diagram.nodes.size()),
        children_to_come_(diagram.nodes.size()),
        values_(diagram.nodes.size()),
        rounding_(1e-13 * utility_bound(diagram)),
        max_states_(max_states) {
    for (int node = 0; node < diagram.size(); ++node) tables_[node] = diagram.nodes[node].table;
    for (const Factor& choices : strategy.choices()) tables_[choices.axes().back().node] = choices;
    for (int node = 0; node < diagram.size(); ++node) {
      for (const Axis& axis : tables_[node].axes()) {
        if (axis.node != node) parents_[node].push_back(axis.node);
      }
    }
  }

  UtilityDistribution run() {
    const std::vector<int> order = utilities_early();
    states_[{}] = {{0, 1}};
    for (const int node : order) step(node);
    result_.outcomes = std::move(states_.begin()->second);
    return std::move(result_);
  }

 private:
  // The utilities and their ancestors, each utility as soon as its parents have come.
  std::vector<int> utilities_early() {
    std::vector<int> utilities;
    std::vector<std::vector<int>> valued_by(diagram_.nodes.size());
    for (int node = 0; node < diagram_.size(); ++node) {
      if (diagram_.nodes[node].is_utility()) utilities.push_back(node);
    }
    const std::vector<int> ancestors = parents_first_of(parents_, utilities);
    std::vector<size_t> missing(diagram_.nodes.size());
    std::vector<int> order;
    for (const int node : ancestors) {
      for (const int parent : parents_[node]) ++children_to_come_[parent];
      if (!diagram_.nodes[node].is_utility()) continue;
      for (const int parent : parents_[node]) valued_by[parent].push_back(node);
      if ((missing[node] = parents_[node].size()) == 0) order.push_back(node);
    }
    for (const int node : ancestors) {
      if (!diagram_.nodes[node].is_utility()) order.push_back(node);
      for (const int utility : valued_by[node]) {
        if (--missing[utility] == 0) order.push_back(utility);
      }
    }
    return order;
  }

  void step(int node) {
    const bool is_utility = diagram_.nodes[node].is_utility();
    std::vector<int> needed = live_;
    for (const int parent : parents_[node]) --children_to_come_[parent];
    std::erase_if(needed, [&](int other) { return children_to_come_[other] == 0; });
    if (!is_utility) needed.push_back(node);
    std::map<std::vector<int>, Outcomes> next;
    std::vector<int> key(needed.size());
    size_t cells = 0;
    for (const auto& [state, outcomes] : states_) {
      for (size_t i = 0; i < state.size(); ++i) values_[live_[i]] = state[i];
      for (size_t value = 0; value < (is_utility ? 1 : diagram_.axis(node).size); ++value) {
        values_[node] = static_cast<int>(value);
        const double cell = tables_[node].at(values_);
        if (!is_utility && cell == 0) continue;
        for (size_t i = 0; i < key.size(); ++i) key[i] = values_[needed[i]];
        Outcomes& gathered = next[key];
        for (const auto& [utility, probability] : outcomes)
          gathered.push_back(is_utility ? Outcome{utility + cell, probability} : Outcome{utility, probability * cell});
        spend(outcomes.size() + key.size() + kStateOverhead, cells);
      }
    }
    for (auto& [state, outcomes] : next) tidy(outcomes);
    states_ = std::move(next);
    live_ = std::move(needed);
  }

  void spend(size_t states, size_t& cells) {
    work_ += states;
    cells += 2 * states;
    if (work_ <= max_states_ && cells <= diagram_.max_cells) return;
    throw LimitError(
        fmt::format("the distribution of the utility takes more than {} states or {} cells. Raise {} or {}.",
                    max_states_, diagram_.max_cells, spelled("max-states"), spelled("max-cells")));
  }

  void tidy(Outcomes& outcomes) {
    std::stable_sort(outcomes.begin(), outcomes.end(), [](Outcome a, Outcome b) { return a.utility < b.utility; });
    pool_within(outcomes, [&](double) { return rounding_; });
    if (outcomes.size() <= kMaxOutcomes) return;
    coarsen(outcomes);
    result_.exact = false;
  }

  static constexpr size_t kStateOverhead = 8;

  const Diagram& diagram_;
  std::vector<Factor> tables_;
  std::vector<std::vector<int>> parents_;
  std::vector<int> children_to_come_;
  Assignment values_;
  double rounding_;
  size_t max_states_;
  size_t work_ = 0;
  std::vector<int> live_;
  std::map<std::vector<int>, Outcomes> states_;
  UtilityDistribution result_;
};

}  // namespace

double UtilityDistribution::mean() const { return moments_of(outcomes).mean; }

double UtilityDistribution::standard_deviation() const { return moments_of(outcomes).deviation; }

double UtilityDistribution::quantile(double probability) const {
  for (const Outcome& outcome : outcomes) {
    probability -= outcome.probability;
    if (probability <= 1e-12) return outcome.utility;
  }
  return outcomes.back().utility;
}

UtilityDistribution utility_distribution(const Diagram& diagram, const Strategy& strategy, size_t max_states) {
  return UtilitySweep(diagram, strategy, max_states).run();
}

}  // namespace sortal::decide
