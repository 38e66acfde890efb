#include "engine/decide/explanation/widening.h"

#include <map>

namespace sortal::decide {

std::vector<std::vector<KeptClause>> widen(const Theory& theory, const Database& facts, const std::vector<Term>& nodes,
                                           const Limits& limits) {
  std::map<std::string, std::deque<Term>> candidates;  // For each node and for each predicate.
  std::map<std::string, int> numbers;
  for (const Term& node : nodes) {
    numbers.emplace(node.text(), static_cast<int>(numbers.size()));
    candidates[node.text()].push_back(node);
    candidates[node.predicate()].push_back(node);
  }
  const Prover::NodeFinder find = [&](const Term& goal) -> const std::deque<Term>& {
    const bool named = names_one_node(goal) && !with_value(goal, Term::compound("")).contains(Term::Kind::kUnknown);
    return candidates[named ? with_value(goal, {}).text() : goal.predicate()];
  };
  std::vector<std::vector<KeptClause>> clauses;
  for (const Term& node : nodes) {
    std::vector<KeptClause>& kept = clauses.emplace_back();
    Prover prover(theory, facts, limits.steps);
    const auto alternatives = theory.database().heads(node.predicate());
    for (const Alternative& alternative : alternatives) {
      if (alternative.head != 0) continue;
      const Clause& clause = *alternative.clause;
      prover.apply(clause, {&clause.atom(), 0}, node, find, [&] {
        if (kept.empty() || kept.back().clause != &clause) kept.push_back({&clause, {}});
        for (const Step& step : prover.steps()) {
          if (step.kind == Step::Kind::kKnownNode) kept.back().parents.insert(numbers.at(step.node->text()));
        }
        return true;
      });
    }
    if (kept.empty()) {
      fail(alternatives.front().clause->place,
           "no clause applies to {} in this case. Add one, or the plain facts that it needs.", node_name(node));
    }
  }
  return clauses;
}

}  // namespace sortal::decide
