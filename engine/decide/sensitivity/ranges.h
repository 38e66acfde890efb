// How far each number may move, alone, before another policy is better.
#pragma once

#include <optional>
#include <vector>

#include "engine/decide/diagram/policy.h"
#include "engine/decide/sensitivity/parameters.h"

namespace sortal::decide {

struct RangeEnd {
  // The first choice that changes there.
  struct Change {
    size_t position = 0;   // Among the policies.
    size_t situation = 0;  // Among those that it lists.
    int option = 0;
  };

  double at = 0;
  double expected_utility = 0;   // Of the policy there.
  std::optional<Change> change;  // Unless the policy is too large to list.
};

struct Range {
  Parameter parameter;
  // Absent where the policy stays best all the way: to 0 or 1, or without end.
  std::optional<RangeEnd> low;
  std::optional<RangeEnd> high;
};

// `policies` lists the solution. Each end takes a few solves.
std::vector<Range> find_ranges(const Diagram& diagram, const Solution& solution,
                               const std::vector<DecisionPolicy>& policies, const std::vector<Parameter>& parameters,
                               int threads);

}  // namespace sortal::decide
