#include "engine/decide/explanation/grounding.h"

#include <algorithm>

#include "engine/decide/diagram/diagram.h"

namespace sortal::decide {
namespace {

void renumber_variables(Term& term, std::map<int64_t, uint32_t>& numbers) {
  if (term.is_variable() || term.kind == Term::Kind::kUnknown) {
    const auto next = static_cast<uint32_t>(numbers.size());
    const uint32_t number = numbers.emplace(term.is_variable() ? term.variable : -1L - next, next).first->second;
    term = Term::of_variable(number, fmt::format("_{}", number));
  }
  for (Term& argument : term.arguments) renumber_variables(argument, numbers);
}

// One form for all calls that ask for the same nodes.
Term canonical_call(Term atom) {
  std::map<int64_t, uint32_t> numbers;
  for (size_t i = 0; i + 1 < atom.arguments.size(); ++i) renumber_variables(atom.arguments[i], numbers);
  return with_value(std::move(atom), {});
}

}  // namespace

Grounding::Grounding(const Theory& theory, const Database& facts, const std::vector<Term>& given, const Limits& limits)
    : theory_(theory), facts_(facts), limits_(limits) {
  for (const Term& node : given) calls_[enter(node)].given = true;
}

int Grounding::enter(const Term& atom) {
  Term canonical = canonical_call(atom);
  const auto [entry, is_new] = numbers_.emplace(canonical.text(), static_cast<int>(calls_.size()));
  if (!is_new) return entry->second;
  Call& call = calls_.emplace_back();
  call.atom = std::move(canonical);
  if (call.atom.is_ground()) call.answers.push_back(call.atom);
  call.queued = true;
  queue_.push_back(entry->second);
  return entry->second;
}

int Grounding::ask(const Term& atom) {
  const size_t first = calls_.size();
  const int number = enter(atom);
  for (; !queue_.empty(); queue_.pop_front()) {
    if (calls_.size() > 2 * kMaxNodes) {
      fail(theory_.database().heads(calls_.back().atom.predicate()).front().clause->place,
           "the theory has more than {} nodes. Give each recursive rule a condition that ends it.", kMaxNodes);
    }
    calls_[queue_.front()].queued = false;
    if (!calls_[queue_.front()].given) run(queue_.front());
  }
  drop_uses_of_missing_nodes(first);
  return number;
}

void Grounding::run(int number) {
  Call& call = calls_[number];
  const bool open = !call.atom.is_ground();
  const bool was_faulty = !call.fault.empty();
  std::vector<Term> found;
  call.uses.clear();
  call.asked.clear();
  Prover prover(theory_, facts_, limits_.steps);
  prover.watch_facts(call.asked);
  std::string fault;  // Of the clause in hand.
  const Prover::NodeFinder find = [&](const Term& goal) -> const std::deque<Term>& {
    const int callee = enter(goal);
    calls_[callee].callers.insert(number);
    call.callees.insert(callee);
    if (fault.empty()) fault = calls_[callee].fault;
    return calls_[callee].answers;
  };
  for (const auto& [clause, head] : theory_.database().heads(call.atom.predicate())) {
    if (head != 0) continue;
    try {
      prover.apply(*clause, {&clause->atom(), 0}, call.atom, find, [&, clause = clause] {
        if (open) found.push_back(canonical_call(prover.bindings().resolve({&clause->atom(), 0})));
        if (!open) call.uses.push_back(use_of(prover, *clause, number));
        return true;
      });
    } catch (const InputError& error) {
      // The clause may be one that is never chosen, or that works once its name is given.
      fault = error.what();
    }
    if (fault.empty()) continue;
    if (open) call.fault = fault;
    if (!open) call.uses.push_back({clause, {}, fault});
    fault.clear();
  }
  if (!open) return;
  std::set<std::string> present;
  for (const Term& answer : call.answers) present.insert(answer.text());
  const size_t before = present.size();
  for (Term& answer : found) {
    if (!present.insert(answer.text()).second) continue;
    if (answer.is_ground()) enter(answer);
    call.answers.push_back(std::move(answer));
  }
  if (present.size() == before && was_faulty != call.fault.empty()) return;
  for (const int caller : call.callers) {
    if (!std::exchange(calls_[caller].queued, true)) queue_.push_back(caller);
  }
}

Grounding::Use Grounding::use_of(Prover& prover, const Clause& clause, int caller) {
  Use use{&clause, {}, {}};
  for (const Step& step : prover.steps()) {
    if (step.kind != Step::Kind::kKnownNode) continue;
    const Term node = step.node->is_ground() ? *step.node : canonical_call(prover.bindings().resolve(step.goal));
    if (node.is_ground()) {
      calls_[use.needs.emplace_back(enter(node))].callers.insert(caller);
    } else {
      use.fault = fmt::format("{}: nothing says which objects {} is about. Add a plain goal that lists them.",
                              clause.place.text(), node_name(*step.goal.term));
    }
  }
  return use;
}

// A call that names one node was taken to hold, before its own clauses were run.
void Grounding::drop_uses_of_missing_nodes(size_t first) {
  std::vector<int> doubtful;
  for (size_t number = first; number < calls_.size(); ++number) doubtful.push_back(static_cast<int>(number));
  while (!doubtful.empty()) {
    Call& call = calls_[doubtful.back()];
    doubtful.pop_back();
    const size_t dropped = std::erase_if(call.uses, [&](const Use& use) {
      return std::any_of(use.needs.begin(), use.needs.end(), [&](int needed) { return !exists(needed); });
    });
    if (dropped > 0 && call.uses.empty()) doubtful.insert(doubtful.end(), call.callers.begin(), call.callers.end());
  }
}

}  // namespace sortal::decide
