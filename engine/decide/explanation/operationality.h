// The check that every node of an explanation is tied to something that can be done or seen.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "engine/decide/diagram/diagram.h"

namespace sortal::decide {

// For each node, why it is operational; nothing for a utility. Fails on the first that is not, if it is
// among those `proved`. The others are there for a utility, whether or not they can be seen.
std::vector<std::string> check_operationality(const Diagram& diagram, const std::set<std::string>& proved);

}  // namespace sortal::decide
