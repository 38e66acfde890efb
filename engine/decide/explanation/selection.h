// Which nodes belong in the diagram, beyond those that an example's proofs reach.
#pragma once

#include <string>
#include <vector>

#include "engine/decide/language/theory.h"
#include "engine/decide/limits.h"

namespace sortal::decide {

struct Selection {
  std::vector<Term> added;     // Atoms with unknown values.
  std::vector<Term> left_out;  // Nodes with a utility that no decision can influence.
  // Goals that were looked up among the case's facts, to find that some utility has no node.
  std::vector<Term> asked;
  std::vector<std::string> warnings;
};

// Adds every node with a utility that a decision can influence, the instruments that read what is added, and all that
// these need. If no node is `proved`, takes the whole theory: every decision, utility, observable and hypothesis.
Selection select_nodes(const Theory& theory, const Database& facts, const std::vector<Term>& proved,
                       const Limits& limits);

}  // namespace sortal::decide
