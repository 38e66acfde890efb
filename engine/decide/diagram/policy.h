// A solution spelt out, situation by situation.
#pragma once

#include <vector>

#include "engine/decide/diagram/solver.h"

namespace sortal::decide {

struct Situation {
  std::vector<int> given;  // A value for each node that the decision looks at.
  double probability = 0;  // Under the best policy; 0 if only other decisions lead here.
  std::vector<double> option_values;
  int choice = 0;
};

struct DecisionPolicy {
  enum class Listing { kAll, kOnPolicy, kNone };  // kOnPolicy: only the situations that the best policy reaches.

  int decision = 0;
  std::vector<int> looks_at;
  double combinations = 0;  // Of their values, possible or not.
  Listing listing = Listing::kNone;
  std::vector<Situation> situations;
};

// Lists the situations that can arise under some decisions, as far as `max_situations` for each decision allows.
std::vector<DecisionPolicy> list_policy(const Diagram& diagram, const Solution& solution, size_t max_situations);

// Whether the two make the same choices wherever they are followed.
bool same_choices(const std::vector<DecisionPolicy>& left, const std::vector<DecisionPolicy>& right);

}  // namespace sortal::decide
