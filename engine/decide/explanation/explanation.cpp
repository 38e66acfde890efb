#include "engine/decide/explanation/explanation.h"

#include <algorithm>

#include "engine/decide/diagram/elimination.h"
#include "engine/decide/diagram/solver.h"
#include "engine/decide/explanation/case_matching.h"
#include "engine/decide/explanation/operationality.h"
#include "engine/decide/explanation/regression.h"
#include "engine/decide/explanation/tabulation.h"
#include "engine/decide/wording.h"

namespace sortal::decide {
namespace {

constexpr size_t kMaxCachedDiagrams = 64;

std::vector<std::string> unused_facts(const Example& example, const Proof& proof) {
  std::set<std::string> used;
  for (const ProofStep& step : proof.steps) used.insert(step.atom.text());
  std::vector<std::string> unused;
  for (const auto* facts : {&example.plain, &example.nodes}) {
    for (const Clause& fact : *facts) {
      if (std::string text = fact.atom().text(); !used.contains(text)) unused.push_back(std::move(text));
    }
  }
  return unused;
}

// Writes a term with the atoms that the theory never mentions numbered in order, since their names cannot matter.
void append_anonymised(const Theory& theory, const Term& term, std::map<std::string, size_t>& numbers,
                       std::string& key) {
  if (term.is_atom() && !theory.mentions(term.name)) {
    key += fmt::format("#{},", numbers.emplace(term.name, numbers.size()).first->second);
    return;
  }
  key += (term.is_compound() ? Term::compound(term.name) : term).text() + '(';
  for (const Term& argument : term.arguments) append_anonymised(theory, argument, numbers, key);
  key += ')';
}

void add_doubts(const Case& given, const Place& place, std::vector<std::string>& doubts) {
  const Diagram& diagram = given.diagram;
  if (probability_of(diagram, given.evidence) == 0) return;
  const Assignment evidence = complete_decisions(diagram, given.evidence, diagram.decision_count());
  for (const int decision : diagram.decisions) {
    const int taken = given.evidence[decision];
    if (taken == kUnset) continue;
    const std::vector<double> values = option_values(diagram, decision, evidence);
    const int best = best_option(values);
    if (values[taken] >= values[best] - kTie) continue;
    doubts.push_back(
        fmt::format("{}: {} is not the best decision for the facts given: it is worth {}, and {} is worth {}.",
                    place.text(), diagram.describe(decision, taken), rounded(values[taken], 3),
                    diagram.nodes[decision].values[best], rounded(values[best], 3)));
  }
}

}  // namespace

void set_evidence(const Diagram& diagram, int node, const std::string& value, Assignment& evidence) {
  const int number = diagram.require_value(node, value);
  if (evidence[node] != kUnset && evidence[node] != number) {
    throw Fault(fmt::format("{} has two values. Give one.", diagram.nodes[node].name));
  }
  evidence[node] = number;
}

Explanation::Explanation(const Source& theory, const std::vector<Source>& examples, const Limits& limits)
    : theory_(theory), limits_(limits) {
  for (const Source& source : examples) {
    lessons_.push_back({read_example(source, theory_), {}, {}, {}});
    for (const Clause& fact : lessons_.back().example.plain) example_predicates_.insert(fact.atom().predicate());
  }
  theory_.require_known_goals(example_predicates_);
  for (Lesson& lesson : lessons_) {
    lesson.search = search_proofs(theory_, lesson.example, limits.steps);
    lesson.unused = unused_facts(lesson.example, lesson.search.chosen);
    Regression regression = regress(theory_, lesson.example, lesson.search, limits.steps);
    lesson.rule = std::move(regression.rule);
    if (general_.nodes.empty()) {
      general_ = std::move(regression.general);
    } else {
      unite(general_, regression.general);
    }
  }
  diagram_ = diagram_for(general_.objects, general_.context);
  operationality_ = check_operationality(diagram_);
}

const Diagram& Explanation::diagram_for(const Substitution& objects, const std::vector<Clause>& context) {
  std::string key;
  std::map<std::string, size_t> numbers;
  for (const Term& variable : general_.variables)
    append_anonymised(theory_, substitute(variable, objects), numbers, key);
  for (const Clause& fact : context) {
    key += fact.atom().predicate();
    append_anonymised(theory_, fact.atom(), numbers, key);
  }
  if (const auto found = diagrams_by_context_.find(key); found != diagrams_by_context_.end()) return found->second;
  if (diagrams_by_context_.size() == kMaxCachedDiagrams) diagrams_by_context_.clear();
  return diagrams_by_context_.emplace(key, tabulate(theory_, general_, objects, context, limits_)).first->second;
}

Case Explanation::make_case(const Substitution& objects, std::vector<Clause> plain, const std::vector<Term>& nodes) {
  Case result{diagram_for(objects, fill_context(general_, objects, std::move(plain))), {}, {}};
  result.evidence = result.diagram.nothing_known();
  for (const Term& fact : nodes) {
    const auto node = std::find_if(general_.nodes.begin(), general_.nodes.end(), [&](const Term& general) {
      return general.name == fact.name && same_node(substitute(general, objects), fact);
    });
    if (node == general_.nodes.end()) {
      result.ignored.push_back(fact.text());
    } else {
      set_evidence(result.diagram, result.diagram.require(node_name(*node)), value_of(fact).label(), result.evidence);
    }
  }
  return result;
}

Case Explanation::bind(const std::vector<Term>& facts, const Place& place) {
  std::vector<Clause> plain;
  std::vector<Term> nodes;
  for (const Term& fact : facts) {
    const std::string predicate = fact.predicate();
    if (!fact.is_compound() || !(theory_.knows(predicate) || example_predicates_.contains(predicate))) {
      throw Fault(
          fmt::format("unknown predicate {0} in {1}. Check its spelling and number of arguments, or declare "
                      "dynamic({0}) in the theory.",
                      predicate, fact.text()));
    }
    theory_.is_uncertain(predicate) ? nodes.push_back(fact) : plain.push_back(fact_clause(fact, place));
  }
  const Substitution objects = match_case(general_, atoms_of(plain), nodes, limits_.steps);
  try {
    return make_case(objects, std::move(plain), nodes);
  } catch (const Fault&) {
    throw;
  } catch (const InputError& error) {
    throw Fault(fmt::format("the theory does not cover these facts: {}", error.what()));
  }
}

std::vector<std::string> Explanation::doubts() {
  std::vector<std::string> doubts;
  for (const Lesson& lesson : lessons_) {
    const std::vector<Term> nodes = atoms_of(lesson.example.nodes);
    try {
      const Case given = &lesson == lessons_.data()
                             ? make_case(general_.objects, general_.context, nodes)
                             : make_case(match_case(general_, atoms_of(lesson.example.plain), nodes, limits_.steps),
                                         lesson.example.plain, nodes);
      add_doubts(given, {lesson.example.file}, doubts);
    } catch (const InputError& error) {
      doubts.push_back(fmt::format("{}: its decisions could not be checked: {}", lesson.example.file, error.what()));
    }
  }
  return doubts;
}

}  // namespace sortal::decide
