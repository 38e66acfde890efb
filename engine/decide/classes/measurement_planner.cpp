#include "engine/decide/classes/measurement_planner.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "engine/decide/diagram/solver.h"
#include "kernels/base/option_spelling.h"

namespace sortal::decide {

MeasurementPlanner::MeasurementPlanner(const ClassProblem& problem, size_t depth, size_t max_steps)
    : problem_(problem),
      depth_(std::min(depth, problem.measurements.size())),
      best_utilities_(problem.classes, -HUGE_VAL),
      beliefs_(depth_ + 1),
      action_values_(problem.actions.size()) {
  for (size_t i = 0; i < problem.utilities.size(); ++i) {
    best_utilities_[i % problem.classes] = std::max(best_utilities_[i % problem.classes], problem.utilities[i]);
  }
  // sequences[n] counts the ways to take n measurements in some order, with their results.
  std::vector<double> sequences(depth_ + 1);
  sequences[0] = 1;
  for (const Measurement& measurement : problem.measurements) {
    for (size_t n = depth_; n > 0; --n) sequences[n] += sequences[n - 1] * static_cast<double>(n * measurement.values);
  }
  if (sequences.back() > static_cast<double>(max_steps)) {
    throw LimitError(
        fmt::format("planning {} measurements ahead takes up to {:.3g} steps a row; the limit is {}. Lower {}, give "
                    "fewer costs, or raise {}.",
                    depth_, sequences.back(), max_steps, spelled("depth"), spelled("max-steps")));
  }
}

MeasurementPlanner::Standing MeasurementPlanner::assess(std::span<const ClassWeight> belief) {
  Standing standing;
  std::fill(action_values_.begin(), action_values_.end(), 0.0);
  for (const auto& [k, weight] : belief) {
    standing.mass += weight;
    standing.if_told += weight * best_utilities_[k];
    for (size_t action = 0; action < action_values_.size(); ++action) {
      action_values_[action] += weight * problem_.utilities[action * problem_.classes + k];
    }
  }
  standing.action = best_option(action_values_, kTie * standing.mass);
  standing.now = action_values_[standing.action];
  return standing;
}

const RowPlan& MeasurementPlanner::plan(std::span<const ClassWeight> belief, std::span<const Measurement* const> open) {
  const Standing standing = assess(belief);
  plan_.action = standing.action;
  plan_.action_utility = standing.now;
  plan_.measure = -1;
  plan_.gains.assign(open.size(), NAN);
  open_.assign(open.begin(), open.end());
  double best_gain = 0;
  for (size_t i = 0; i < open.size() && depth_ > 0; ++i) {
    if (!open[i]) continue;
    const Measurement& measurement = *open[i];
    open_[i] = nullptr;
    const bool settled = standing.if_told - standing.now <= kTie;
    plan_.gains[i] = (settled ? 0 : value_after(measurement, belief, depth_) - standing.now) - measurement.cost;
    open_[i] = open[i];
    if (plan_.gains[i] <= best_gain + kTie) continue;
    best_gain = plan_.gains[i];
    plan_.measure = static_cast<int>(i);
  }
  plan_.plan_utility = standing.now + best_gain;
  return plan_;
}

double MeasurementPlanner::best_value(std::span<const ClassWeight> belief, size_t depth) {
  const Standing standing = assess(belief);
  double best = standing.now;
  for (size_t i = 0; i < open_.size(); ++i) {
    const Measurement* measurement = open_[i];
    if (!measurement) continue;
    const double cost = measurement->cost * standing.mass;
    if (standing.if_told - cost <= best) continue;
    open_[i] = nullptr;
    best = std::max(best, value_after(*measurement, belief, depth) - cost);
    open_[i] = measurement;
  }
  return best;
}

double MeasurementPlanner::value_after(const Measurement& measurement, std::span<const ClassWeight> belief,
                                       size_t depth) {
  if (depth == 1) return value_after_last(measurement, belief);
  std::vector<ClassWeight>& next = beliefs_[depth];
  next.assign(belief.begin(), belief.end());
  double total = 0;
  for (size_t value = 0; value < measurement.values; ++value) {
    for (size_t i = 0; i < next.size(); ++i) {
      next[i].weight = belief[i].weight * measurement.probabilities[belief[i].k * measurement.values + value];
    }
    total += best_value(next, depth - 1);
  }
  return total;
}

// All results at once, with the values in the inner loops.
double MeasurementPlanner::value_after_last(const Measurement& measurement, std::span<const ClassWeight> belief) {
  const size_t values = measurement.values;
  best_.assign(values, -HUGE_VAL);
  for (size_t action = 0; action < problem_.actions.size(); ++action) {
    sums_.assign(values, 0);
    for (const auto& [k, weight] : belief) {
      const double stake = weight * problem_.utilities[action * problem_.classes + k];
      const double* probabilities = &measurement.probabilities[k * values];
      for (size_t value = 0; value < values; ++value) sums_[value] += stake * probabilities[value];
    }
    for (size_t value = 0; value < values; ++value) best_[value] = std::max(best_[value], sums_[value]);
  }
  double total = 0;
  for (const double value : best_) total += value;
  return total;
}

}  // namespace sortal::decide
