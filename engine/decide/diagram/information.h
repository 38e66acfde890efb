// What it is worth to see a node.
#pragma once

#include <vector>

#include "engine/decide/diagram/diagram.h"

namespace sortal::decide {

struct Worth {
  int node = 0;
  int before = 0;      // The position of the decision before which it is, or would be, seen.
  double optimum = 0;  // With the information, or without the instrument.
  double worth = 0;
};

// For each node that could be seen earlier than it is: the gain from seeing it as early as it can be.
std::vector<Worth> values_of_information(const Diagram& diagram, double optimum);

// For each node that is seen before some decision: the loss from never seeing it.
std::vector<Worth> values_of_instruments(const Diagram& diagram, double optimum);

}  // namespace sortal::decide
