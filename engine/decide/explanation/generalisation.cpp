#include "engine/decide/explanation/generalisation.h"

#include <algorithm>
#include <set>

namespace sortal::decide {
namespace {

bool is_renaming(const Substitution& substitution) {
  std::set<uint32_t> targets;
  return std::all_of(substitution.begin(), substitution.end(), [&](const std::optional<Term>& term) {
    return !term || (term->is_variable() && targets.insert(term->variable).second);
  });
}

// Extends the renaming so that `theirs` becomes the first of `ours` that it can.
void align(const Term& theirs, const std::vector<Term>& ours, Substitution& renaming) {
  for (const Term& candidate : ours) {
    Substitution extended = renaming;
    if (!match(theirs, candidate, extended) || !is_renaming(extended)) continue;
    renaming = std::move(extended);
    return;
  }
}

Term with_objects_replaced(const Term& term, const Substitution& from, const Substitution& to) {
  std::vector<Term> arguments = term.arguments;
  for (Term& argument : arguments) {
    const auto found = std::find(from.begin(), from.end(), argument);
    argument =
        found != from.end() ? to[found - from.begin()].value_or(argument) : with_objects_replaced(argument, from, to);
  }
  return arguments.empty() ? term : Term::compound(term.name, std::move(arguments));
}

// `facts`, and for each predicate that they lack, the example's facts about the matching `objects`.
std::vector<Clause> fill_context(const Generalisation& general, const Substitution& objects,
                                 std::vector<Clause> facts) {
  std::set<std::string> present;
  for (const Clause& fact : facts) present.insert(fact.atom().predicate());
  for (const Clause& fact : general.context) {
    if (present.contains(fact.atom().predicate())) continue;
    facts.push_back(fact_clause(with_objects_replaced(fact.atom(), general.objects, objects), fact.place));
  }
  return facts;
}

}  // namespace

Term Generalisation::add_variable(const std::string& name, Term object) {
  std::string unique = name;
  const auto taken = [&](const Term& variable) { return variable.name == unique; };
  for (int copy = 2; std::any_of(variables.begin(), variables.end(), taken); ++copy)
    unique = name + std::to_string(copy);
  objects.emplace_back(std::move(object));
  return variables.emplace_back(Term::of_variable(static_cast<uint32_t>(variables.size()), unique));
}

void Generalisation::add_node(Term node) {
  const Term ground = substitute(node, objects);
  const auto same = [&](const Term& other) { return other.name == node.name && substitute(other, objects) == ground; };
  if (std::none_of(nodes.begin(), nodes.end(), same)) nodes.push_back(std::move(node));
}

void unite(Generalisation& general, const Generalisation& other) {
  Substitution renaming(other.variables.size());
  std::vector<Term> preconditions = other.preconditions;
  // Relations tell objects apart better than types do.
  std::stable_sort(preconditions.begin(), preconditions.end(),
                   [](const Term& a, const Term& b) { return a.arguments.size() > b.arguments.size(); });
  align(other.nodes[0], general.nodes, renaming);
  for (const Term& precondition : preconditions) align(precondition, general.preconditions, renaming);
  for (const Term& node : other.nodes) align(node, general.nodes, renaming);
  Substitution objects;
  for (size_t i = 0; i < renaming.size(); ++i) {
    Term object = other.objects[i].value_or(Term());
    while (object.is_atom() && std::count(general.objects.begin(), general.objects.end(), object) > 0)
      object.name += '_';
    const Term variable = renaming[i].value_or(Term());
    renaming[i] = variable.is_variable() ? variable : general.add_variable(other.variables[i].name, std::move(object));
    objects.emplace_back(substitute(substitute(other.variables[i], renaming), general.objects));
  }
  for (const Term& node : other.nodes) general.add_node(substitute(node, renaming));
  std::vector<Clause> added;
  for (const Term& theirs : other.preconditions) {
    Term precondition = substitute(theirs, renaming);
    if (std::count(general.preconditions.begin(), general.preconditions.end(), precondition) > 0) continue;
    added.push_back(fact_clause(substitute(precondition, general.objects), other.context[0].place));
    general.preconditions.push_back(std::move(precondition));
  }
  general.context = fill_context(other, objects, std::move(general.context));
  general.context.insert(general.context.end(), added.begin(), added.end());
}

}  // namespace sortal::decide
