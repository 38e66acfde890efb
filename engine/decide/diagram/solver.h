// The exact optimum of one stage.
#pragma once

#include <span>
#include <vector>

#include "engine/decide/diagram/diagram.h"

namespace sortal::decide {

inline constexpr double kTie = 1e-9;

// The first option within `tolerance` of the best.
int best_option(std::span<const double> values, double tolerance = kTie);

// No world's utility is larger than this in size.
double utility_bound(const Diagram& diagram);
// Two values of policies that are closer than this cannot be told apart.
double rounding_of(const Diagram& diagram);

// How one decision is best taken.
struct DecisionRule {
  Axis decision;
  Axes situation;  // The known nodes that it looks at, in order of time.
  // They add up to the expected utility of each option. Utilities that are the same for all options are left out
  // if they depend on nodes outside the situation.
  std::vector<Factor> terms;

  std::vector<double> option_values(const Assignment& assignment) const;
};

struct Solution {
  double expected_utility = 0;
  std::vector<DecisionRule> rules;  // One for each decision that the evidence leaves open.
  double work = 0;                  // Cells visited.
  Assignment evidence;
  std::vector<bool> used;  // The nodes that can affect a utility or a choice.

  // That decision and all later ones must be open.
  const DecisionRule& rule_at(const Diagram& diagram, int position) const {
    return rules.rbegin()[diagram.decision_count() - 1 - position];
  }
};

// The evidence must be possible, and must give each decision that it depends on.
Solution solve(const Diagram& diagram, const Assignment& evidence);
inline Solution solve(const Diagram& diagram) { return solve(diagram, diagram.nothing_known()); }

// The evidence without the decision at `position`, later ones, and all that depends on them.
Assignment evidence_before(const Diagram& diagram, Assignment evidence, int position);

// The expected utility of the whole stage for each option, given the evidence from before the decision. Earlier
// decisions must be in the evidence.
std::vector<double> option_values(const Diagram& diagram, int decision, const Assignment& evidence);

// How many decisions, from the first, some part of the evidence is or depends on.
int decisions_behind(const Diagram& diagram, const Assignment& evidence);

}  // namespace sortal::decide
