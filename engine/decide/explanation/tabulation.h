// From the kept nodes to a diagram: widens them to every clause that needs no other node, and fills their tables.
#pragma once

#include <vector>

#include "engine/decide/diagram/diagram.h"
#include "engine/decide/explanation/generalisation.h"
#include "engine/decide/language/theory.h"

namespace sortal::decide {

// The diagram for one case, with these objects and plain facts. Nodes have their general names.
Diagram tabulate(const Theory& theory, const Generalisation& general, const Substitution& objects,
                 const std::vector<Clause>& context, const Limits& limits);

}  // namespace sortal::decide
