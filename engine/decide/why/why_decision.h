// Why this decision?
#pragma once

#include <string>
#include <vector>

#include "engine/decide/diagram/diagram.h"

namespace sortal::decide {

struct DecisionReason {
  Assignment known;
  std::vector<double> option_values;
  int choice = 0;
  double margin = 0;  // Over the next best option.
  std::string text;
};

// One reason for each situation that agrees with the evidence, the likeliest dozen at most. Earlier decisions that
// the evidence leaves open are taken for the best.
std::vector<DecisionReason> why_decision(const Diagram& diagram, int decision, const Assignment& evidence);

}  // namespace sortal::decide
