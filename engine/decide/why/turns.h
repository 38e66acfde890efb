// What the results of a measurement change.
#pragma once

#include <string>
#include <vector>

#include "engine/decide/sensitivity/measurements.h"

namespace sortal::decide {

struct Turns {
  // One for each result after which some later decision differs, such as "reading = 0.5 (probability 0.167) turns path
  // from short to long".
  std::vector<std::string> clauses;
  bool complete = true;  // False if the later decisions were too many to follow to the end.
};

// Compares the best course after the option `measuring` with the best course after the option `other`.
Turns turns_of(const Diagram& diagram, const MeasuringDecision& decision, Assignment known, int measuring, int other);

}  // namespace sortal::decide
