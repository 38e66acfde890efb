// Adds to a generalisation the nodes and the facts that no proof of an example used.
#pragma once

#include <vector>

#include "engine/decide/explanation/generalisation.h"
#include "engine/decide/language/theory.h"

namespace sortal::decide {

// Objects become variables: those that the generalisation has for them, or new ones.
void add_ground_nodes(Generalisation& general, const Theory& theory, const std::vector<Term>& nodes);

// The facts of the context that answer one of these goals, or that would if they had another value.
std::vector<Term> facts_consulted(const Generalisation& general, const std::vector<Term>& goals);

// Each fact becomes a precondition that any value meets: age(ann, 70) gives age(P, Age). A dynamic fact that has no
// value, such as smoker(ann), does not: a case without it is one where it is false.
void add_preconditions(Generalisation& general, const Theory& theory, const std::vector<Term>& facts);

// The context's facts for the preconditions that leave a value open, such as age(ann, 70).
std::vector<Term> facts_with_values(const Generalisation& general);

}  // namespace sortal::decide
