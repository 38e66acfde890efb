// Which observations can affect which decisions.
#pragma once

#include <vector>

#include "engine/decide/diagram/diagram.h"

namespace sortal::decide {

// For each decision in order, the known nodes that are not d-separated from the utilities it can change, given the
// rest of what it knows. Nodes set in `evidence` count as known to all.
std::vector<std::vector<int>> requisite_observations(const Diagram& diagram, const Assignment& evidence);

}  // namespace sortal::decide
