// The beliefs in a two-valued hypothesis at which the policy changes.
#pragma once

#include <vector>

#include "engine/decide/learning/plan.h"

namespace sortal::decide {

struct Threshold {
  struct Change {
    int branch = 0;  // A decision of the stage tree.
    int below = 0;   // Its option on each side.
    int above = 0;
  };

  double belief = 0;  // In the hypothesis's first value.
  std::vector<Change> changes;
};

// In rising order. For one stage alone they are exact and complete, since each policy is best on one interval.
// Looking ahead, they are the changes between eight beliefs from 0.01 to 0.99, to four decimals.
std::vector<Threshold> find_thresholds(const StageTree& tree, const Belief& belief, size_t hypothesis,
                                       const PlanOptions& options);

}  // namespace sortal::decide
