#include "engine/decide/language/prover.h"

#include <algorithm>
#include <cmath>

namespace sortal::decide {
namespace {

constexpr size_t kMaxProofLength = 200'000;

const Term* first_variable(const Term& term) {
  if (term.is_variable()) return &term;
  for (const Term& argument : term.arguments) {
    if (const Term* found = first_variable(argument)) return found;
  }
  return nullptr;
}

size_t variable_count(const Term& term) {
  size_t count = term.is_variable() ? term.variable + 1 : 0;
  for (const Term& argument : term.arguments) count = std::max(count, variable_count(argument));
  return count;
}

}  // namespace

void Prover::prove(const Clause& query, const std::vector<Term>& given, const std::vector<Term>& objects,
                   const Visitor& hopeless, const Visitor& visit) {
  given_ = &given;
  objects_ = &objects;
  known_ = nullptr;
  hopeless_ = &hopeless;
  start(query);
  run(query, visit);
}

void Prover::apply(const Clause& clause, Instance head, const Term& node, const NodeFinder& find,
                   const Visitor& visit) {
  known_ = &find;
  try {
    start(clause);
    const bool any_value = value_of(node).kind == Term::Kind::kUnknown;
    const Instance wanted = with_fresh_variables(node);
    if (!(any_value ? bindings_.unify_nodes(head, wanted) : bindings_.unify(head, wanted))) return;
  } catch (const Fault& fault) {
    fail(clause.place, "{}", fault.what());
  }
  run(clause, visit);
}

void Prover::each_instance(const Clause& clause, const Term& head, const Term& node, const NodeFinder& find,
                           const Visitor& visit) {
  std::vector<std::vector<Term>> seen;
  apply(clause, {&head, 0}, node, find, [&] {
    std::vector<Term> instance;
    for (uint32_t variable = 0; variable < clause.variables.size(); ++variable) {
      const Term slot = Term::of_variable(variable);
      instance.push_back(bindings_.resolve({&slot, 0}));
    }
    bindings_.spend(seen.size());
    if (std::find(seen.begin(), seen.end(), instance) != seen.end()) return true;
    seen.push_back(std::move(instance));
    return visit();
  });
}

Instance Prover::with_fresh_variables(const Term& term) {
  const size_t count = variable_count(term);
  return {&term, count == 0 ? 0 : bindings_.new_frame(count)};
}

void Prover::start(const Clause& clause) {
  bindings_.undo({});
  goals_.clear();
  choices_.clear();
  steps_.clear();
  nodes_.clear();
  bindings_.new_frame(clause.variables.size());
}

void Prover::run(const Clause& clause, const Visitor& visit) {
  Pending pending;
  try {
    pending.owner = &clause;
    pending.line = clause.place.line;
    const Pending whole = pending;
    current_ = push_body(clause, 0, kDone, kDone);
    for (size_t alternative = 0;;) {
      pending = current_ == kDone ? whole : goals_[current_];
      if (current_ == kDone) {
        if (!visit()) return;
      } else if (advance(pending, std::exchange(alternative, 0))) {
        continue;
      }
      if (choices_.empty()) return;
      const Choice back = choices_.back();
      choices_.pop_back();
      bindings_.undo(back.mark);
      goals_.resize(back.goals);
      steps_.resize(back.steps);
      nodes_.resize(back.nodes);
      current_ = back.goal;
      alternative = back.alternative;
    }
  } catch (const Fault& fault) {
    fail({pending.owner->place.file, pending.line}, "{}", fault.what());
  }
}

int Prover::push_body(const Clause& clause, uint32_t frame, int next, int enclosing) {
  bindings_.spend(2 * clause.body.size());
  for (auto goal = clause.body.rbegin(); goal != clause.body.rend(); ++goal) {
    goals_.push_back({{&goal->atom, frame}, &clause, goal->line, next, enclosing});
    next = static_cast<int>(goals_.size()) - 1;
  }
  return next;
}

Prover::Choice Prover::choice(size_t alternative) const {
  return {current_, alternative, bindings_.mark(), goals_.size(), steps_.size(), nodes_.size()};
}

bool Prover::advance(const Pending& pending, size_t alternative) {
  const Term& goal = *pending.goal.term;
  if (steps_.size() > kMaxProofLength) {
    throw Fault(
        fmt::format("a proof passed the limit of {} steps in depth at {}. Give the recursive rule a case that "
                    "ends it, and put that case first.",
                    kMaxProofLength, goal.predicate()));
  }
  if (pending.ends_node) return end_node(pending, alternative);
  if (theory_.is_uncertain(goal.predicate())) {
    if (!known_) return call_node(pending, alternative);
    const std::deque<Term>& nodes = (*known_)(bindings_.resolve(pending.goal));
    return pick(pending.goal, nodes, alternative) && finish(pending, Step::Kind::kKnownNode, &nodes[alternative]);
  }
  // Only goals of the outermost clause can hold an unknown, since no such goal is entered.
  if (known_ && pending.goal.frame == 0 && bindings_.resolve(pending.goal).contains(Term::Kind::kUnknown)) {
    bindings_.forget(pending.goal);
    return finish(pending, Step::Kind::kBuiltin);
  }
  if (!is_builtin(goal)) return call_clauses(pending, alternative, false);
  const Bindings::Mark before = bindings_.mark();
  if (bindings_.test(pending.goal)) return finish(pending, Step::Kind::kBuiltin);
  bindings_.undo(before);
  note_failure(pending);
  return false;
}

bool Prover::finish(const Pending& pending, Step::Kind kind, const Term* node) {
  steps_.push_back({kind, pending.goal, nullptr, 0, node});
  current_ = pending.next;
  return true;
}

// Unifies the term with the first candidate that fits, from `alternative` on, and leaves the rest for later.
template <class Terms>
bool Prover::pick(Instance term, const Terms& candidates, size_t& alternative) {
  for (; alternative < candidates.size(); ++alternative) {
    const Choice rest = choice(alternative + 1);
    if (bindings_.unify(term, with_fresh_variables(candidates[alternative]))) {
      choices_.push_back(rest);
      return true;
    }
    bindings_.undo(rest.mark);
  }
  return false;
}

bool Prover::call_node(const Pending& pending, size_t alternative) {
  const Term atom = bindings_.resolve(pending.goal);
  if (!names_one_node(atom)) return call_clauses(pending, alternative, true);
  if (const ProvedNode* earlier = proved(atom)) {
    if (bindings_.unify(pending.goal, bindings_.keep(earlier->atom))) return finish(pending, Step::Kind::kKnownNode);
    note_failure(pending, ", as the node already has another value");
    return false;
  }
  for (int outer = pending.enclosing; outer != kDone && alternative == 0; outer = goals_[outer].enclosing) {
    bindings_.spend(1);
    if (goals_[outer].goal.term->name != atom.name || !same_node(bindings_.resolve(goals_[outer].goal), atom)) continue;
    note_failure(pending, ", as the node would depend on itself in a cycle");
    return false;
  }
  if (const Term* given = given_value(atom); given && !bindings_.unify(pending.goal, {given, 0})) {
    note_failure(pending, ", as the example gives another value");
    return false;
  }
  return call_clauses(pending, alternative, true);
}

bool Prover::call_clauses(const Pending& pending, size_t alternative, bool is_node) {
  const Term& goal = *pending.goal.term;
  const std::string predicate = goal.predicate();
  const Term* first = goal.arguments.empty() ? nullptr : bindings_.follow(pending.goal.argument(0)).term;
  const auto rules = theory_.database().heads(predicate, first);
  const auto facts = facts_.heads(predicate, first);
  if (asked_ && alternative == 0 && facts_.defines(predicate)) asked_->push_back(bindings_.resolve(pending.goal));
  for (size_t i = alternative; i < rules.size() + facts.size(); ++i) {
    const auto [clause, head] = i < rules.size() ? rules[i] : facts[i - rules.size()];
    const Choice rest = choice(i + 1);
    const uint32_t frame = bindings_.new_frame(clause->variables.size());
    if (!bindings_.unify(pending.goal, {&clause->heads[head].atom, frame})) {
      bindings_.undo(rest.mark);
      continue;
    }
    if (i + 1 < rules.size() + facts.size()) choices_.push_back(rest);
    steps_.push_back({i < rules.size() ? Step::Kind::kClause : Step::Kind::kFact, pending.goal, clause, head, nullptr});
    if (is_node) {
      goals_.push_back({pending.goal, clause, clause->place.line, pending.next, pending.enclosing, true, head, frame});
    }
    const int end = static_cast<int>(goals_.size()) - 1;
    current_ = push_body(*clause, frame, is_node ? end : pending.next, is_node ? end : pending.enclosing);
    return true;
  }
  if (alternative == 0) note_failure(pending);
  return false;
}

bool Prover::end_node(const Pending& pending, size_t alternative) {
  Term atom = bindings_.resolve(pending.goal);
  if (!names_one_node(atom)) return pick(bindings_.keep(*first_variable(atom)), *objects_, alternative);
  if (!atom.is_ground()) {
    throw Fault(fmt::format("the value of {} is unbound. Add a goal that gives it one.", node_name(atom)));
  }
  current_ = pending.next;
  if (const ProvedNode* earlier = proved(atom)) return earlier->atom == atom && earlier->clause == pending.owner;
  const Term* given = given_value(atom);
  if (given && *given != atom) {
    note_failure(pending, ", as the example gives another value");
    return false;
  }
  const double probability = head_probabilities(*pending.owner, pending.frame, bindings_)[pending.head];
  if (probability == 0) {
    note_failure(pending, ", as its probability is 0");
    return false;
  }
  ProvedNode node{std::move(atom), pending.owner, std::log(probability), given ? 1U : 0U};
  if (!nodes_.empty()) {
    node.log_probability += nodes_.back().log_probability;
    node.facts += nodes_.back().facts;
  }
  nodes_.push_back(std::move(node));
  return !(*hopeless_)();
}

const Term* Prover::given_value(const Term& atom) {
  bindings_.spend(given_->size() / 8);
  for (const Term& fact : *given_) {
    if (same_node(fact, atom)) return &fact;
  }
  return nullptr;
}

const ProvedNode* Prover::proved(const Term& atom) {
  bindings_.spend(nodes_.size() / 8);
  for (const ProvedNode& node : nodes_) {
    if (same_node(node.atom, atom)) return &node;
  }
  return nullptr;
}

void Prover::note_failure(const Pending& pending, const char* remark) {
  if (known_ || steps_.size() < failure_.depth) return;
  failure_ = {
      bindings_.resolve(pending.goal).text() + remark, {pending.owner->place.file, pending.line}, steps_.size() + 1};
}

}  // namespace sortal::decide
