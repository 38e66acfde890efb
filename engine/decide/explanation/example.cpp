#include "engine/decide/explanation/example.h"

#include <map>

namespace sortal::decide {

Example read_example(const Source& source, const Theory& theory) {
  Example example{source.name, {}, {}};
  std::map<std::string, std::string> values;
  Parser parser(source);
  while (std::optional<Clause> fact = parser.next_fact()) {
    const Term& atom = fact->atom();
    if (!theory.is_uncertain(atom.predicate())) {
      example.plain.push_back(std::move(*fact));
      continue;
    }
    const auto [earlier, is_new] = values.emplace(node_name(atom), value_of(atom).text());
    if (earlier->second != value_of(atom).text()) {
      fail(fact->place, "{} is already {}. Give each node one value.", earlier->first, earlier->second);
    }
    if (is_new) example.nodes.push_back(std::move(*fact));
  }
  return example;
}

std::vector<Term> atoms_of(const std::vector<Clause>& facts) {
  std::vector<Term> atoms;
  atoms.reserve(facts.size());
  for (const Clause& fact : facts) atoms.push_back(fact.atom());
  return atoms;
}

}  // namespace sortal::decide
