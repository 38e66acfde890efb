// Why this event?
#pragma once

#include <string>
#include <vector>

#include "engine/decide/diagram/diagram.h"

namespace sortal::decide {

struct Cause {
  double probability = 0;  // Given the evidence.
  std::string clause;      // For a diagram without a theory, a combination of the parents' values.
  std::string place;
  std::vector<std::string> trace;  // The likeliest chain back to observations and priors, indented by depth.
};

// What could have given the node its value in the evidence, the likeliest first. The evidence must be possible and
// hold every decision that it depends on.
std::vector<Cause> why_event(const Diagram& diagram, int node, const Assignment& evidence);

}  // namespace sortal::decide
