// Finds which of a case's objects play the parts of the example's.
#pragma once

#include <vector>

#include "engine/decide/explanation/generalisation.h"

namespace sortal::decide {

// The first binding under which the plain facts meet the preconditions, each fact about a kept predicate is about a
// kept node, and the nodes stay distinct. Variables that nothing binds keep the example's objects. Throws a Fault
// if there is none.
Substitution match_case(const Generalisation& general, const std::vector<Term>& plain, const std::vector<Term>& nodes,
                        size_t max_steps);

}  // namespace sortal::decide
