// The options that buy information, and the price that each is worth.
#pragma once

#include <vector>

#include "engine/decide/diagram/diagram.h"

namespace sortal::decide {

// An option measures if some later observation then tells something, which the decision affects other than by
// changing what is at stake.
struct MeasuringDecision {
  int decision = 0;
  std::vector<int> results;    // Those observations, in order of time.
  std::vector<bool> measures;  // For each option; all false if this is no such decision.
  std::vector<double> costs;   // For each option: beyond the cheapest that does not measure, if there is one.

  MeasuringDecision(const Diagram& diagram, int node);
};

struct MeasurementWorth {
  int decision = 0;
  int option = 0;
  double cost = 0;
  double gross_worth = 0;  // The cost above which the best policy never takes this option.
  // The optimum less the optimum without this option:
  double net_worth = 0;
  double worth_if_free = 0;
};

std::vector<MeasurementWorth> worths_of_measurements(const Diagram& diagram, double optimum);

}  // namespace sortal::decide
