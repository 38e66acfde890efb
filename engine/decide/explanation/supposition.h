// The objects of a case, when there is no example to name them.
#pragma once

#include <vector>

#include "engine/decide/language/theory.h"

namespace sortal::decide {

// One fact, such as patient(some_patient), for each predicate that the theory leaves undefined and uses only to say
// what its nodes are about. Fails if it leaves any other undefined, since the numbers would then rest on a guess.
std::vector<Clause> suppose_objects(const Theory& theory);

}  // namespace sortal::decide
