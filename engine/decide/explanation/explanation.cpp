#include "engine/decide/explanation/explanation.h"

#include <algorithm>

#include "engine/decide/diagram/elimination.h"
#include "engine/decide/diagram/open_decisions.h"
#include "engine/decide/diagram/solver.h"
#include "engine/decide/explanation/case_matching.h"
#include "engine/decide/explanation/extension.h"
#include "engine/decide/explanation/operationality.h"
#include "engine/decide/explanation/regression.h"
#include "engine/decide/explanation/selection.h"
#include "engine/decide/explanation/supposition.h"
#include "engine/decide/explanation/tabulation.h"
#include "engine/decide/wording.h"

namespace sortal::decide {
namespace {

constexpr size_t kMaxCachedDiagrams = 64;

std::vector<std::string> unused_facts(const Example& example, const Proof& proof, std::set<std::string> used) {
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

// Adds to the proved nodes those that the plain facts call for.
Selection add_selected_nodes(Generalisation& general, const Theory& theory, const Database& facts,
                             const Limits& limits) {
  general.nodes.resize(general.proved);
  std::vector<Term> proved;
  proved.reserve(general.proved);
  for (const Term& node : general.nodes) proved.push_back(substitute(node, general.objects));
  Selection selection = select_nodes(theory, facts, proved, limits);
  add_ground_nodes(general, theory, selection.added);
  if (general.nodes.empty())
    fail({theory.file(), 1},
         "there is nothing to decide. Add a decision, such as ?::go(yes); ?::go(no), and a utility.");
  return selection;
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
  std::vector<Clause> lent;
  for (const Source& source : examples) {
    Example example = read_example(source, theory_);
    for (const Clause& fact : example.plain) example_predicates_.insert(fact.atom().predicate());
    if (example.nodes.empty()) lent.insert(lent.end(), example.plain.begin(), example.plain.end());
    if (!example.nodes.empty()) lessons_.push_back({std::move(example), {}, {}, {}});
  }
  if (examples.empty()) {
    lent = suppose_objects(theory_);
    for (const Clause& fact : lent) {
      example_predicates_.insert(fact.atom().predicate());
      notes_.push_back(fmt::format("Supposed one {}, since the theory names none.", fact.atom().name));
    }
  }
  theory_.require_known_goals(example_predicates_);
  for (Lesson& lesson : lessons_) lesson.example.plain.insert(lesson.example.plain.end(), lent.begin(), lent.end());
  general_.context = std::move(lent);
  learn_from_examples();
  complete();
}

void Explanation::learn_from_examples() {
  for (Lesson& lesson : lessons_) {
    lesson.search = search_proofs(theory_, lesson.example, limits_.steps);
    Regression regression = regress(theory_, lesson.example, lesson.search, limits_.steps);
    lesson.rule = std::move(regression.rule);
    if (general_.nodes.empty()) {
      general_ = std::move(regression.general);
    } else {
      unite(general_, regression.general);
    }
  }
  general_.proved = general_.nodes.size();
}

void Explanation::complete() {
  const Database facts(general_.context);
  Selection selection = add_selected_nodes(general_, theory_, facts, limits_);
  Tabulation tabulation = tabulate(theory_, general_, facts, limits_);
  diagram_ = std::move(tabulation.diagram);
  warnings_ = std::move(selection.warnings);
  for (const Term& node : selection.left_out)
    notes_.push_back(fmt::format("Left out the utility of {}, which no decision can influence.", node_name(node)));

  std::vector<Term> needed = std::move(tabulation.used);
  for (const auto* goals : {&tabulation.asked, &selection.asked}) {
    for (Term& fact : facts_consulted(general_, *goals)) needed.push_back(std::move(fact));
  }
  add_preconditions(general_, theory_, needed);
  std::set<std::string> texts;
  for (const Term& fact : needed) texts.insert(fact.text());
  for (Lesson& lesson : lessons_) lesson.unused = unused_facts(lesson.example, lesson.search.chosen, texts);

  std::set<std::string> proved;
  for (size_t node = 0; node < general_.proved; ++node) proved.insert(node_name(general_.nodes[node]));
  if (!lessons_.empty()) operationality_ = check_operationality(diagram_, proved);
}

// The same for cases that differ only in the names of their objects.
std::string Explanation::key_of(const Substitution& objects, const std::vector<Clause>& plain) const {
  std::string key;
  std::map<std::string, size_t> numbers;
  for (const Term& variable : general_.variables)
    append_anonymised(theory_, substitute(variable, objects), numbers, key);
  for (const Clause& fact : plain) {
    key += fact.atom().predicate();
    append_anonymised(theory_, fact.atom(), numbers, key);
  }
  return key;
}

Case Explanation::make_case(const Substitution& objects, const std::vector<Clause>& plain,
                            const std::vector<Term>& nodes) {
  const std::string key = key_of(objects, plain);
  Generalisation ours = general_;
  ours.objects = objects;
  Case result;
  if (const auto found = diagrams_by_context_.find(key); found != diagrams_by_context_.end()) {
    result.diagram = found->second.diagram;
    ours.nodes = found->second.nodes;
  } else {
    const Database facts(plain);
    add_selected_nodes(ours, theory_, facts, limits_);
    result.diagram = tabulate(theory_, ours, facts, limits_).diagram;
    if (diagrams_by_context_.size() == kMaxCachedDiagrams) diagrams_by_context_.clear();
    // The key does not say which objects any further variables stand for.
    if (ours.objects.size() == objects.size()) diagrams_by_context_[key] = {result.diagram, ours.nodes};
  }
  result.evidence = result.diagram.nothing_known();
  for (const Term& fact : nodes) {
    const auto node = std::find_if(ours.nodes.begin(), ours.nodes.end(), [&](const Term& general) {
      return general.name == fact.name && same_node(substitute(general, ours.objects), fact);
    });
    if (node == ours.nodes.end()) {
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
    return make_case(objects, plain, nodes);
  } catch (const Fault&) {
    throw;
  } catch (const InputError& error) {
    throw Fault(fmt::format("the theory does not cover these facts: {}", error.what()));
  }
}

std::vector<std::string> Explanation::doubts() {
  std::vector<std::string> doubts = warnings_;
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
