// Goal regression: replays proofs with fresh variables, keeping the bindings between clauses and dropping those that
// came from the example.
#pragma once

#include <string>

#include "engine/decide/explanation/generalisation.h"
#include "engine/decide/explanation/proof.h"

namespace sortal::decide {

struct Regression {
  Generalisation general;
  std::string rule;  // The chosen proof, unfolded.
};

Regression regress(const Theory& theory, const Example& example, const ProofSearch& search, size_t max_steps);

}  // namespace sortal::decide
