// A training example: ground facts about one stage.
#pragma once

#include <string>
#include <vector>

#include "engine/decide/language/theory.h"

namespace sortal::decide {

struct Example {
  std::string file;
  std::vector<Clause> plain;
  std::vector<Clause> nodes;  // One for each node that it gives.
};

Example read_example(const Source& source, const Theory& theory);

std::vector<Term> atoms_of(const std::vector<Clause>& facts);

}  // namespace sortal::decide
