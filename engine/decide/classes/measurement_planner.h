// Says what to measure next and what to do, for a row whose class is uncertain. The class is a hidden node, and
// each attribute is its child.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace sortal::decide {

struct Measurement {
  std::string name;
  double cost = 0;
  size_t values = 0;
  std::vector<double> probabilities;  // [class][value]
};

struct ClassProblem {
  size_t classes = 0;
  std::vector<std::string> actions;
  std::vector<double> utilities;  // [action][class]
  std::vector<Measurement> measurements;
};

struct ClassWeight {
  uint32_t k = 0;
  double weight = 0;
};

struct RowPlan {
  size_t action = 0;          // The best without measuring.
  double action_utility = 0;  // Its expected utility.
  int measure = -1;           // What to measure first, if any gain is positive.
  double plan_utility = 0;    // The expected utility of following the plan, less its costs.
  // For each measurement: the gain over acting now from taking it first, less the costs. NaN if it is not open.
  std::vector<double> gains;
};

// It holds working space, so each thread needs its own.
class MeasurementPlanner {
 public:
  // Plans up to `depth` measurements, each chosen after the last one's result. The problem must outlive the planner.
  // Throws a LimitError if a row could take more than `max_steps` sets of results.
  MeasurementPlanner(const ClassProblem& problem, size_t depth, size_t max_steps);

  // The weights sum to 1; classes of weight 0 may be left out. `open` has an entry for each of the problem's
  // measurements: what it would show in this row, or null if it cannot be taken.
  const RowPlan& plan(std::span<const ClassWeight> belief, std::span<const Measurement* const> open);

 private:
  // Weights are not normalised below the top, so values are expected utilities times the probability of getting there.
  struct Standing {
    double mass = 0;
    double now = 0;  // Of the best action.
    size_t action = 0;
    double if_told = 0;  // With the class known: no measurement can do better.
  };

  Standing assess(std::span<const ClassWeight> belief);
  double best_value(std::span<const ClassWeight> belief, size_t depth);
  double value_after(const Measurement& measurement, std::span<const ClassWeight> belief, size_t depth);
  double value_after_last(const Measurement& measurement, std::span<const ClassWeight> belief);

  const ClassProblem& problem_;
  size_t depth_;
  std::vector<double> best_utilities_;  // For each class.
  std::vector<const Measurement*> open_;
  std::vector<std::vector<ClassWeight>> beliefs_;  // For each depth.
  std::vector<double> action_values_;
  std::vector<double> sums_;
  std::vector<double> best_;
  RowPlan plan_;
};

}  // namespace sortal::decide
