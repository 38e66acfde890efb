// The coming stage, solved at the present belief.
#pragma once

#include <optional>
#include <vector>

#include "engine/decide/diagram/policy.h"
#include "engine/decide/learning/plan.h"

namespace sortal::decide {

// The diagram with the belief in it and, when looking ahead, the value of the later stages as one more utility.
struct ActingDiagram {
  ActingDiagram(const Diagram& base, const Belief& belief, const PlanOptions& options);

  Diagram diagram;
  std::optional<double> planned_total;  // If there was a plan to make.
  size_t states = 0;
};

struct Outlook {
  Outlook(const Diagram& base, const Belief& belief, const PlanOptions& options);

  Diagram stage;      // With the belief in it.
  Solution solution;  // Of that stage alone.
  ActingDiagram acting;
  Solution acting_solution;
  std::vector<DecisionPolicy> policy;  // That solution, listed.
};

// Whether what one stage shows can matter to another.
inline bool can_learn(const Belief& belief, const PlanOptions& options) {
  return belief.worlds() > 1 && options.stages > 1;
}

}  // namespace sortal::decide
