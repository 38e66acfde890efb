#include "engine/decide/explanation/supposition.h"

#include <algorithm>

#include "kernels/base/option_spelling.h"

namespace sortal::decide {
namespace {

bool names_a_node_of(const Theory& theory, const Clause& clause, const Term& variable) {
  const auto names = [&](const Term& atom) {
    return theory.is_uncertain(atom.predicate()) &&
           std::count(atom.arguments.begin(), atom.arguments.end() - 1, variable) > 0;
  };
  return names(clause.atom()) ||
         std::any_of(clause.body.begin(), clause.body.end(), [&](const Goal& goal) { return names(goal.atom); });
}

}  // namespace

std::vector<Clause> suppose_objects(const Theory& theory) {
  const auto is_undefined = [&](const Goal& goal) {
    return !is_builtin(goal.atom) && !theory.database().defines(goal.atom.predicate());
  };
  std::vector<Clause> facts;
  std::set<std::string> types;
  for (const Clause& clause : theory.database().clauses()) {
    std::set<uint32_t> typed;  // A second predicate on one object is a property, which it may lack.
    for (const Goal& goal : clause.body) {
      if (!is_undefined(goal) || goal.atom.arguments.size() != 1) continue;
      const Term& object = goal.atom.arguments[0];
      if (!object.is_variable() || !names_a_node_of(theory, clause, object)) continue;
      if (!typed.insert(object.variable).second || !types.insert(goal.atom.predicate()).second) continue;
      std::string name = "some_" + goal.atom.name;
      while (theory.mentions(name)) name += '_';
      facts.push_back(fact_clause(Term::compound(goal.atom.name, {Term::compound(name)}), {theory.file(), goal.line}));
    }
  }
  const auto check = [&](const Clause& clause) {
    std::map<uint32_t, std::string> type_of;
    for (const Goal& goal : clause.body) {
      if (!is_undefined(goal)) continue;
      const std::string predicate = goal.atom.predicate();
      if (types.contains(predicate) && goal.atom.arguments[0].is_variable() &&
          type_of.emplace(goal.atom.arguments[0].variable, predicate).first->second == predicate) {
        continue;
      }
      fail({theory.file(), goal.line},
           "nothing gives {}, and the answer depends on it. Check its spelling, add the facts to the theory, or give "
           "a case with {}.",
           predicate, spelled("example"));
    }
  };
  std::for_each(theory.database().clauses().begin(), theory.database().clauses().end(), check);
  std::for_each(theory.utilities().begin(), theory.utilities().end(), check);
  return facts;
}

}  // namespace sortal::decide
