#include "engine/decide/language/theory.h"

#include <algorithm>

#include "engine/decide/limits.h"
#include "engine/decide/wording.h"

namespace sortal::decide {
namespace {

bool is_count(const Term& term, size_t least, size_t most) {
  return term.is_number() && term.number.is_whole() && term.number >= Rational(static_cast<int64_t>(least)) &&
         term.number <= Rational(static_cast<int64_t>(most));
}

// The name/arity in the first argument of a declaration.
Observable declared_predicate(const Clause& declaration) {
  const Term& term = declaration.atom().arguments[0];
  if (!term.is("/", 2) || !term.arguments[0].is_atom() || !is_count(term.arguments[1], 0, 1000)) {
    fail(declaration.place, "{} does not name a predicate. Write its name and number of arguments, as in reading/2.",
         term.text());
  }
  return {term.arguments[0].name, static_cast<size_t>(term.arguments[1].number.numerator()), 0, declaration.place};
}

void check_heads(const Clause& clause) {
  if (clause.atom().arguments.empty()) {
    fail(clause.place, "{0} is uncertain but has no value. Add one as its last argument, as in {0}(yes).",
         clause.atom().text());
  }
  std::set<std::string> values;
  bool constant = true;
  for (const Head& head : clause.heads) {
    if (!same_node(head.atom, clause.atom())) {
      fail(clause.place, "{} and {} are different nodes. Let the heads differ only in their last argument.",
           clause.atom().text(), head.atom.text());
    }
    if (!values.insert(head.atom.text()).second) fail(clause.place, "{} is written twice. Keep one.", head.atom.text());
    constant = constant && (!head.probability || head.probability->is_ground());
  }
  try {
    Bindings bindings(Limits{}.steps);
    if (constant) head_probabilities(clause, 0, bindings);
  } catch (const Fault& fault) {
    fail(clause.place, "{}", fault.what());
  }
}

}  // namespace

std::vector<double> head_probabilities(const Clause& clause, uint32_t frame, Bindings& bindings) {
  std::vector<double> probabilities;
  Rational total;
  for (const Head& head : clause.heads) {
    const Rational probability = head.probability ? bindings.evaluate({&*head.probability, frame}) : Rational(1);
    if (probability < Rational(0) || probability > Rational(1)) {
      throw Fault(
          fmt::format("the probability of {} is {}. Give a number from 0 to 1.", head.atom.text(), probability.text()));
    }
    total = total + probability;
    probabilities.push_back(probability.to_double());
  }
  if (!clause.decision && total != Rational(1)) {
    throw Fault(
        fmt::format("the probabilities sum to {}, not 1. List every value, and write thirds as 1/3.", total.text()));
  }
  return probabilities;
}

Theory::Theory(const Source& source) : file_(source.name) {
  std::vector<Clause> observations;
  Parser parser(source);
  while (std::optional<Clause> clause = parser.next_clause()) add(std::move(*clause), observations);
  stages_ = std::max<size_t>(stages_, 1);
  find_uncertain_predicates();
  for (const Clause& clause : database_.clauses()) {
    check_clause(clause);
    if (clause.decision) decisions_.push_back(&clause);
  }
  add_observables(observations);
  for (const auto& [predicate, place] : hypotheses_) require_uncertain(predicate, place);
  for (const Clause& utility : utilities_) {
    const Term& atom = utility.atom().arguments[0];
    require_uncertain(atom.predicate(), utility.place);
    require_possible_value(atom, utility.place);
    require_plain_body(utility, "a utility");
    utilities_by_predicate_.emplace(atom.predicate(), utilities_by_predicate_.size());
  }
}

std::vector<const Clause*> Theory::utilities_of(const std::string& predicate) const {
  std::vector<const Clause*> found;
  for (auto [at, end] = utilities_by_predicate_.equal_range(predicate); at != end; ++at)
    found.push_back(&utilities_[at->second]);
  return found;
}

void Theory::add(Clause clause, std::vector<Clause>& observations) {
  static const std::map<std::string, std::pair<size_t, const char*>> declarations{
      {"stages", {1, "stages(10)"}},
      {"hypothesis", {1, "hypothesis(strength/1)"}},
      {"dynamic", {1, "dynamic(box/1)"}},
      {"observable", {2, "observable(reading/2, path)"}},
      {"utility", {2, "utility(path(long), 10)"}}};
  for (const Head& head : clause.heads) collect_atoms(head.atom);
  for (const Goal& goal : clause.body) collect_atoms(goal.atom);
  const Term& atom = clause.atom();
  const auto form = declarations.find(atom.name);
  if (form == declarations.end()) return database_.add(std::move(clause));
  if (atom.arguments.size() != form->second.first || clause.is_choice() ||
      (atom.name == "utility" ? !atom.arguments[0].is_compound() : !clause.body.empty())) {
    fail(clause.place, "this is not a valid {} declaration. Write it like {}.", atom.name, form->second.second);
  }
  if (atom.name == "stages") {
    if (stages_ != 0 || !is_count(atom.arguments[0], 1, kMaxStages)) {
      fail(clause.place, "this is no horizon. Give stages once, as a whole number from 1 to {}.", kMaxStages);
    }
    stages_ = atom.arguments[0].number.numerator();
  } else if (atom.name == "hypothesis") {
    hypotheses_.emplace(declared_predicate(clause).predicate(), clause.place);
  } else if (atom.name == "dynamic") {
    dynamic_.insert(declared_predicate(clause).predicate());
  } else {
    (atom.name == "utility" ? utilities_ : observations).push_back(std::move(clause));
  }
}

void Theory::collect_atoms(const Term& term) {
  if (term.is_atom()) atoms_.insert(term.name);
  for (const Term& argument : term.arguments) collect_atoms(argument);
}

void Theory::find_uncertain_predicates() {
  std::map<std::string, std::vector<std::string>> callers;
  std::vector<std::string> pending;
  for (const Clause& clause : database_.clauses()) {
    if (clause.is_choice()) pending.push_back(clause.atom().predicate());
    for (const Goal& goal : clause.body) callers[goal.atom.predicate()].push_back(clause.atom().predicate());
  }
  while (!pending.empty()) {
    const std::string predicate = std::move(pending.back());
    pending.pop_back();
    if (!uncertain_.insert(predicate).second) continue;
    pending.insert(pending.end(), callers[predicate].begin(), callers[predicate].end());
  }
}

void Theory::check_clause(const Clause& clause) const {
  const std::string predicate = clause.atom().predicate();
  if (!is_uncertain(predicate)) return;
  check_heads(clause);
  const Clause& first = *database_.heads(predicate).front().clause;
  if (first.decision != clause.decision) {
    fail(clause.place, "{} is both a decision and a chance node (see line {}). Rename one.", predicate,
         first.place.line);
  }
  if (clause.decision) require_plain_body(clause, "a decision");
  for (const Goal& goal : clause.body) {
    if (is_uncertain(goal.atom.predicate())) require_possible_value(goal.atom, {file_, goal.line});
  }
}

void Theory::add_observables(const std::vector<Clause>& declarations) {
  std::map<std::string, size_t> positions;
  std::vector<std::string> times;
  for (const Clause* decision : decisions_) {
    positions.emplace(decision->atom().name, times.size());
    positions.emplace(node_name(decision->atom()), times.size());
    times.push_back(decision->atom().name);
  }
  positions.emplace("end", times.size());
  times.emplace_back("end");
  std::map<std::string, size_t> lines;
  for (const Clause& declaration : declarations) {
    Observable& observable = observables_.emplace_back(declared_predicate(declaration));
    require_uncertain(observable.predicate(), declaration.place);
    if (const auto [earlier, is_new] = lines.emplace(observable.predicate(), declaration.place.line); !is_new)
      fail(declaration.place, "{} is already observable, by line {}. Keep the earlier time.", earlier->first,
           earlier->second);
    const Term& time = declaration.atom().arguments[1];
    if (!positions.contains(time.label()))
      fail(declaration.place, "{} is not a decision. Write one of: {}.", time.text(), join_some(times));
    observable.before = positions.at(time.label());
  }
}

void Theory::require_uncertain(const std::string& predicate, const Place& place) const {
  if (!database_.defines(predicate)) {
    fail(place, "unknown predicate {}. Check its spelling and number of arguments, or define it.", predicate);
  }
  if (!is_uncertain(predicate))
    fail(place, "{} is not uncertain. Give its clauses a probability, such as 1::.", predicate);
}

void Theory::require_plain_body(const Clause& clause, const char* what) const {
  for (const Goal& goal : clause.body) {
    if (!is_uncertain(goal.atom.predicate())) continue;
    fail({file_, goal.line},
         "{} cannot depend on the uncertain {}. Put the dependence in a rule for a node of its own.", what,
         goal.atom.text());
  }
}

// A misspelt value would otherwise drop a utility or a rule without a sign.
void Theory::require_possible_value(const Term& atom, const Place& place) const {
  if (atom.arguments.empty() || !value_of(atom).is_ground()) return;
  const auto heads = database_.heads(atom.predicate());
  const auto value = [](const Alternative& one) -> const Term& { return value_of(one.clause->heads[one.head].atom); };
  for (const Alternative& head : heads) {
    if (value(head) == value_of(atom) || !value(head).is_ground()) return;
  }
  std::set<std::string> values;
  for (const Alternative& head : heads) values.insert(value(head).text());
  fail(place, "no clause gives {} the value {}. Write one of: {}.", atom.predicate(), value_of(atom).text(),
       join_some({values.begin(), values.end()}));
}

void Theory::require_known_goals(const std::set<std::string>& given) const {
  const auto check = [&](const Clause& clause) {
    for (const Goal& goal : clause.body) {
      const std::string predicate = goal.atom.predicate();
      if (is_builtin(goal.atom) || knows(predicate) || given.contains(predicate)) continue;
      fail({file_, goal.line},
           "unknown predicate {0}. Check its spelling and number of arguments, or add a fact to the theory or the "
           "example. If only some examples have it, declare dynamic({0}).",
           predicate);
    }
  };
  std::for_each(database_.clauses().begin(), database_.clauses().end(), check);
  std::for_each(utilities_.begin(), utilities_.end(), check);
}

}  // namespace sortal::decide
