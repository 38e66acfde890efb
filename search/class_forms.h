// The search under a component that has a form of its own in each class, such as a tree of links. Many small classes
// can each pay for little of it, so fewer and richer ones show their worth only once their forms are chosen anew.
#pragma once

#include "kernels/families.h"
#include "search/problem.h"

namespace sortal {

bool has_class_forms(const Component& component);

// Structural EM under this family, from the given classes down to the fewest allowed. Returns the shortest on the way.
Classification descend_with_class_forms(const Problem& problem, const Shards& rows, const Choices& choices,
                                        const Family& family, Classification start);

}  // namespace sortal
