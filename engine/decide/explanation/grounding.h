// Finds the nodes that a theory has for one case, and the nodes that each of them needs.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/decide/language/prover.h"
#include "engine/decide/limits.h"

namespace sortal::decide {

// Clauses are run with the nodes' values unknown. Each distinct call is run once, and again when a call that it makes
// gains an answer, so a long chain of nodes needs no deep stack.
class Grounding {
 public:
  // One way in which a clause can apply.
  struct Use {
    const Clause* clause = nullptr;
    std::vector<int> needs;  // Calls that each name one node.
    std::string fault;       // Why not all that it needs could be named.
  };

  struct Call {
    Term atom;  // With an unknown value. Its name may have variables.
    bool given = false;
    std::vector<Use> uses;     // If it names one node.
    std::deque<Term> answers;  // The atom itself, if it names one node. One with variables holds for any object.
    std::string fault;         // Why the answers may be incomplete, if the name has variables.
    std::vector<Term> asked;   // Goals that were looked up among the case's facts.
    std::set<int> callers;
    std::set<int> callees;
    bool queued = false;
  };

  // The clauses of the `given` nodes are not followed. The theory and the facts must outlive this.
  Grounding(const Theory& theory, const Database& facts, const std::vector<Term>& given, const Limits& limits);

  // Follows the atom's node or nodes to the end, and returns the number of its call.
  int ask(const Term& atom);
  const Call& call(int number) const { return calls_[number]; }
  // Whether a call names a node to which some clause can apply.
  bool exists(int number) const { return calls_[number].given || !calls_[number].uses.empty(); }

 private:
  int enter(const Term& atom);
  void run(int number);
  Use use_of(Prover& prover, const Clause& clause, int caller);
  void drop_uses_of_missing_nodes(size_t first);

  const Theory& theory_;
  const Database& facts_;
  Limits limits_;
  std::deque<Call> calls_;
  std::map<std::string, int> numbers_;
  std::deque<int> queue_;
};

}  // namespace sortal::decide
