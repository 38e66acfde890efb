// From the kept nodes to a diagram: fills their tables.
#pragma once

#include <vector>

#include "engine/decide/diagram/diagram.h"
#include "engine/decide/explanation/generalisation.h"
#include "engine/decide/language/theory.h"

namespace sortal::decide {

struct Tabulation {
  Diagram diagram;          // Nodes have their general names.
  std::vector<Term> used;   // The case's plain facts on which some row of a table rests.
  std::vector<Term> asked;  // The goals that utilities looked up among those facts, met or not.
};

// For the generalisation's own objects, of which these are the plain facts.
Tabulation tabulate(const Theory& theory, const Generalisation& general, const Database& facts, const Limits& limits);

}  // namespace sortal::decide
