#include "engine/decide/explanation/extension.h"

#include <algorithm>
#include <cctype>

namespace sortal::decide {
namespace {

void note_named_objects(const Generalisation& general, const Term& term, std::map<std::string, Term>& variables) {
  if (term.is_variable()) variables.emplace(substitute(term, general.objects).text(), term);
  for (const Term& argument : term.arguments) note_named_objects(general, argument, variables);
}

// The variable for each object that names a node, by the object's text.
std::map<std::string, Term> variables_of_nodes(const Generalisation& general) {
  std::map<std::string, Term> variables;
  for (const Term& node : general.nodes) note_named_objects(general, node, variables);
  return variables;
}

// The same, and for the other objects of the preconditions.
std::map<std::string, Term> variables_of_objects(const Generalisation& general) {
  std::map<std::string, Term> variables = variables_of_nodes(general);
  for (const Term& variable : general.variables) {
    const Term object = substitute(variable, general.objects);
    if (object.is_atom()) variables.emplace(object.text(), variable);
  }
  return variables;
}

std::string capitalised(std::string name) {
  if (name.empty() || std::islower(static_cast<unsigned char>(name[0])) == 0) return "X";
  name[0] = static_cast<char>(std::toupper(name[0]));
  return name;
}

std::string written_variable(const Theory& theory, const Term& node, size_t position) {
  for (const Alternative& alternative : theory.database().heads(node.predicate())) {
    const Term& written = alternative.clause->atom().arguments[position];
    if (written.is_variable() && written.name[0] != '_') return written.name;
  }
  return "X";
}

}  // namespace

void add_ground_nodes(Generalisation& general, const Theory& theory, const std::vector<Term>& nodes) {
  std::map<std::string, Term> variables = variables_of_nodes(general);
  const std::map<std::string, Term> others = variables_of_objects(general);
  for (Term node : nodes) {
    for (size_t i = 0; i + 1 < node.arguments.size(); ++i) {
      Term& argument = node.arguments[i];
      const std::string text = argument.text();
      if (!variables.contains(text) && argument.is_atom() && !theory.mentions(argument.name)) {
        variables.emplace(text, others.contains(text)
                                    ? others.at(text)
                                    : general.add_variable(written_variable(theory, node, i), argument));
      }
      if (variables.contains(text)) argument = variables.at(text);
    }
    general.nodes.push_back(std::move(node));
  }
}

std::vector<Term> facts_consulted(const Generalisation& general, const std::vector<Term>& goals) {
  const std::map<std::string, Term> objects = variables_of_nodes(general);
  std::map<std::string, Term> patterns;
  for (const Term& goal : goals) {
    const bool has_value = !goal.arguments.empty() && !objects.contains(value_of(goal).text());
    Term pattern = has_value ? with_value(goal, {}) : goal;
    patterns.emplace(pattern.text(), pattern);
  }
  std::vector<Term> facts;
  for (const Clause& fact : general.context) {
    const auto answers = [&](const auto& pattern) {
      Substitution ignored;
      return match(pattern.second, fact.atom(), ignored);
    };
    if (std::any_of(patterns.begin(), patterns.end(), answers)) facts.push_back(fact.atom());
  }
  return facts;
}

void add_preconditions(Generalisation& general, const Theory& theory, const std::vector<Term>& facts) {
  std::map<std::string, Term> variables = variables_of_objects(general);
  const std::map<std::string, Term> named = variables_of_nodes(general);
  std::set<std::string> met;
  std::set<std::string> bound;  // Objects that some precondition is about.
  for (const Term& precondition : general.preconditions) {
    const Term fact = substitute(precondition, general.objects);
    met.insert(fact.text());
    for (const Term& argument : fact.arguments) bound.insert(argument.text());
  }
  std::set<std::string> keys;
  std::set<std::string> values;
  for (const Term& fact : facts) {
    for (size_t i = 0; i < fact.arguments.size(); ++i)
      (i + 1 < fact.arguments.size() ? keys : values).insert(fact.arguments[i].text());
  }
  for (const Term& fact : facts) {
    if (!met.insert(fact.text()).second) continue;
    const auto is_bound = [&](const Term& argument) {
      return bound.contains(argument.text()) && named.contains(argument.text());
    };
    if (theory.is_dynamic(fact.predicate()) && std::all_of(fact.arguments.begin(), fact.arguments.end(), is_bound))
      continue;
    Term precondition = fact;
    for (size_t i = 0; i < fact.arguments.size(); ++i) {
      const Term& argument = fact.arguments[i];
      const std::string text = argument.text();
      const bool last = i + 1 == fact.arguments.size();
      bound.insert(text);
      // In lives(ann, lyon) and rate(lyon, 3), lyon joins the two. In age(ann, 70) and weight(ann, 70), 70 does not.
      const bool is_value = last && (named.contains(text) ? i > 0 && argument.is_number() : !keys.contains(text));
      const bool is_object = values.contains(text) || (argument.is_atom() && !theory.mentions(argument.name));
      if (!is_value && is_object && !variables.contains(text))
        variables.emplace(text, general.add_variable(last ? capitalised(fact.name) : "X", argument));
      if (is_value) {
        precondition.arguments[i] = general.add_variable(capitalised(fact.name), argument);
      } else if (variables.contains(text)) {
        precondition.arguments[i] = variables.at(text);
      }
    }
    general.preconditions.push_back(std::move(precondition));
  }
}

std::vector<Term> facts_with_values(const Generalisation& general) {
  const std::map<std::string, Term> named = variables_of_nodes(general);
  std::vector<Term> facts;
  for (const Term& precondition : general.preconditions) {
    Term fact = substitute(precondition, general.objects);
    const auto is_open = [&](const Term& argument) {
      const auto found = named.find(substitute(argument, general.objects).text());
      return !argument.is_ground() && (found == named.end() || found->second != argument);
    };
    if (std::any_of(precondition.arguments.begin(), precondition.arguments.end(), is_open))
      facts.push_back(std::move(fact));
  }
  return facts;
}

}  // namespace sortal::decide
