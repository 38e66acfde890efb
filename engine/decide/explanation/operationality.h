// The check that every node of an explanation is tied to something that can be done or seen.
#pragma once

#include <string>
#include <vector>

#include "engine/decide/diagram/diagram.h"

namespace sortal::decide {

// For each node, why it is operational; nothing for a utility. Fails on the first that is not.
std::vector<std::string> check_operationality(const Diagram& diagram);

}  // namespace sortal::decide
