// What is left of a training example once its objects have become variables.
#pragma once

#include <string>
#include <vector>

#include "engine/decide/language/parser.h"

namespace sortal::decide {

struct Generalisation {
  std::vector<Term> variables;
  Substitution objects;             // What each variable stood for in the example.
  std::vector<Term> nodes;          // Atoms with unknown values; those of the goals come first.
  size_t proved = 0;                // How many of them, from the first, the proofs of examples hold.
  std::vector<Term> preconditions;  // Plain facts that a case must have.
  std::vector<Clause> context;      // The example's plain facts.

  // A new variable, named like `name` but unlike the others.
  Term add_variable(const std::string& name, Term object);
  // Does nothing for a node that is there.
  void add_node(Term node);
};

// Adds the nodes of another example, matching its objects to ours by the parts they play.
void unite(Generalisation& general, const Generalisation& other);

}  // namespace sortal::decide
