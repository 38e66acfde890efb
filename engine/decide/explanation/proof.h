// Proves a training example, chooses among its proofs, and attaches instruments.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/decide/explanation/example.h"
#include "engine/decide/language/prover.h"

namespace sortal::decide {

struct ProofStep {
  Step::Kind kind = Step::Kind::kClause;
  Term atom;                       // The goal, as it was met.
  const Clause* clause = nullptr;  // For kClause.
  uint32_t head = 0;
};

struct Proof {
  size_t goals = 0;
  std::vector<ProofStep> steps;  // Depth first.
  std::vector<ProvedNode> nodes;

  size_t facts() const { return nodes.back().facts; }
  double log_probability() const { return nodes.back().log_probability; }
};

struct ProofSearch {
  Proof chosen;
  std::vector<Proof> instruments;
  // For each node of any proof, by name: the nodes of the best proof that held it.
  std::map<std::string, std::vector<ProvedNode>> best_holding;
  bool exhaustive = true;  // False if there were so many proofs that some sure to lose were passed over.
};

ProofSearch search_proofs(const Theory& theory, const Example& example, size_t max_steps);

}  // namespace sortal::decide
