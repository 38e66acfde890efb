// From the kept nodes to their clauses: every clause that needs no other node.
#pragma once

#include <set>
#include <vector>

#include "engine/decide/language/prover.h"
#include "engine/decide/limits.h"

namespace sortal::decide {

struct KeptClause {
  const Clause* clause = nullptr;
  std::set<int> parents;  // Among the kept nodes.
};

// For each node, the clauses that can succeed on these nodes alone, when their values are left unknown.
std::vector<std::vector<KeptClause>> widen(const Theory& theory, const Database& facts, const std::vector<Term>& nodes,
                                           const Limits& limits);

}  // namespace sortal::decide
