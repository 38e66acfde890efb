#include "engine/decide/explanation/node_utility.h"

namespace sortal::decide {

NodeUtility utility_of(const Theory& theory, Prover& prover, const Term& atom) {
  NodeUtility result;
  for (const Clause* utility : theory.utilities_of(atom.predicate())) {
    prover.each_instance(*utility, utility->atom().arguments[0], atom, {}, [&] {
      result = {result.amount + prover.bindings().evaluate({&utility->atom().arguments[1], 0}), utility};
      return true;
    });
  }
  return result;
}

std::vector<Term> valued_atoms(const Theory& theory, const Database& facts, const Clause& utility, size_t max_steps) {
  const Term& written = utility.atom().arguments[0];
  Substitution unknown_value(utility.variables.size());
  if (value_of(written).is_variable()) unknown_value[value_of(written).variable] = Term();
  Prover prover(theory, facts, max_steps);
  std::vector<Term> atoms;
  try {
    // Unifying the whole declarations, and not the nodes, makes the value unknown to the body.
    const Term declaration = Term::compound("utility", {substitute(written, unknown_value), Term()});
    prover.apply(utility, {&utility.atom(), 0}, declaration, {}, [&] {
      atoms.push_back(prover.bindings().resolve({&written, 0}));
      return true;
    });
  } catch (const InputError&) {
    return {written};
  }
  return atoms;
}

}  // namespace sortal::decide
