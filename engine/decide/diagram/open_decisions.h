// Takes the decisions that some evidence leaves open.
#pragma once

#include "engine/decide/diagram/diagram.h"

namespace sortal::decide {

// For each decision: how many chance nodes of the evidence depend neither on it nor on a later one.
std::vector<int> facts_before(const Diagram& diagram, const Assignment& evidence);

// Fills in each open decision before `position` with the best option under which the evidence is possible. An option is
// valued by what the evidence says of the time before it.
Assignment complete_decisions(const Diagram& diagram, Assignment evidence, int position);

}  // namespace sortal::decide
