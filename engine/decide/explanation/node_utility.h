// What a theory's utilities say of its nodes.
#pragma once

#include <vector>

#include "engine/decide/language/prover.h"

namespace sortal::decide {

struct NodeUtility {
  Rational amount;
  const Clause* clause = nullptr;  // The last that added to it, if any did.
};

// The sum of the utilities of a ground atom.
NodeUtility utility_of(const Theory& theory, Prover& prover, const Term& atom);

// The atom of a utility, once for each way that its body names a node. If the body cannot be run without the node's
// name, the atom as it is written.
std::vector<Term> valued_atoms(const Theory& theory, const Database& facts, const Clause& utility, size_t max_steps);

}  // namespace sortal::decide
