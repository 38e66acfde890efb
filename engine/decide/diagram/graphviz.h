// A drawing of a diagram, for Graphviz's dot.
#pragma once

#include <string>

#include "engine/decide/diagram/diagram.h"

namespace sortal::decide {

// Boxes are decisions, ellipses chance nodes (doubled for a hypothesis), diamonds utilities. A dashed arc leads to
// the first decision that knows a node.
std::string write_graphviz(const Diagram& diagram);

}  // namespace sortal::decide
