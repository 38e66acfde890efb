// Why is this node absent?
#pragma once

#include <string>

#include "engine/decide/explanation/explanation.h"

namespace sortal::decide {

// The name is a predicate, or a node with variables or an example's objects. Throws a Fault if neither the theory nor
// an example has it.
std::string why_absent(const Explanation& explanation, const std::string& name);

}  // namespace sortal::decide
