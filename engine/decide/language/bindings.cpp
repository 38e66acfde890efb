#include "engine/decide/language/bindings.h"

#include <fmt/core.h>

#include "engine/decide/source.h"
#include "kernels/base/option_spelling.h"

namespace sortal::decide {
namespace {

uint32_t slot_of(Instance variable) { return variable.frame + variable.term->variable; }

}  // namespace

void Bindings::spend(size_t steps) {
  steps_ += steps;
  if (steps_ <= max_steps_) return;
  throw Fault(fmt::format(
      "the search passed the limit of {} steps here. Check that each recursive rule comes to an end, or raise {}.",
      max_steps_, spelled("max-steps")));
}

uint32_t Bindings::new_frame(size_t variables) {
  spend(1 + variables);
  slots_.resize(slots_.size() + variables);
  return static_cast<uint32_t>(slots_.size() - variables);
}

Instance Bindings::keep(Term term, uint32_t frame) { return {&kept_.emplace_back(std::move(term)), frame}; }

void Bindings::undo(const Mark& mark) {
  for (; trail_.size() > mark.trail; trail_.pop_back()) slots_[trail_.back()] = {};
  slots_.resize(mark.slots);
  kept_.resize(mark.kept);
}

// There is no occurs check: a term that holds itself is stopped here, by its depth.
Instance Bindings::follow(Instance instance, int depth) {
  if (depth > kMaxNesting) refuse_nesting();
  size_t steps = 1;
  for (; instance.term->is_variable() && slots_[slot_of(instance)].term; ++steps) instance = slots_[slot_of(instance)];
  spend(steps);
  return instance;
}

void Bindings::bind(Instance variable, Instance value) {
  slots_[slot_of(variable)] = value;
  trail_.push_back(slot_of(variable));
}

bool Bindings::unify(Instance left, Instance right, int depth) {
  left = follow(left, depth);
  right = follow(right, depth);
  // The younger variable points to the older, which keeps chains short.
  if (right.term->is_variable() && (!left.term->is_variable() || slot_of(right) > slot_of(left)))
    std::swap(left, right);
  if (left.term->is_variable()) {
    if (!right.term->is_variable() || slot_of(left) != slot_of(right)) bind(left, right);
    return true;
  }
  if (left.term->kind == Term::Kind::kUnknown || right.term->kind == Term::Kind::kUnknown) {
    forget(left, depth);
    forget(right, depth);
    return true;
  }
  if (left.term->is_number()) return *left.term == *right.term;
  if (!right.term->is(left.term->name, left.term->arguments.size())) return false;
  for (size_t i = 0; i < left.term->arguments.size(); ++i) {
    if (!unify(left.argument(i), right.argument(i), depth + 1)) return false;
  }
  return true;
}

bool Bindings::unify_nodes(Instance left, Instance right) {
  if (!right.term->is(left.term->name, left.term->arguments.size())) return false;
  for (size_t i = 0; i + 1 < left.term->arguments.size(); ++i) {
    if (!unify(left.argument(i), right.argument(i), 1)) return false;
  }
  return true;
}

void Bindings::forget(Instance instance, int depth) {
  static const Term unknown;
  instance = follow(instance, depth);
  if (instance.term->is_variable()) bind(instance, {&unknown, 0});
  for (size_t i = 0; i < instance.term->arguments.size(); ++i) forget(instance.argument(i), depth + 1);
}

Term Bindings::resolve(Instance instance, int depth) {
  instance = follow(instance, depth);
  const Term& term = *instance.term;
  if (term.is_variable()) return Term::of_variable(slot_of(instance), term.name);
  if (term.arguments.empty()) return term;
  std::vector<Term> arguments;
  arguments.reserve(term.arguments.size());
  spend(2 * term.arguments.size());  // A copy weighs more than a comparison, and this bounds its memory.
  for (size_t i = 0; i < term.arguments.size(); ++i) arguments.push_back(resolve(instance.argument(i), depth + 1));
  return Term::compound(term.name, std::move(arguments));
}

Rational Bindings::evaluate(Instance instance, int depth) {
  const std::string& written = instance.term->name;
  instance = follow(instance, depth);
  const Term& term = *instance.term;
  if (term.is_number()) return term.number;
  if (term.is_variable()) {
    throw Fault(fmt::format("{} is unbound in arithmetic. Put a goal that gives it a value first.", written));
  }
  if (term.is("-", 1)) return -evaluate(instance.argument(0), depth + 1);
  if (term.arguments.size() != 2 || operator_priority(term.name) == 0 || is_builtin(term)) {
    throw Fault(fmt::format("{} is not a number. Arithmetic takes numbers and + - * /; compare names with = or \\=.",
                            resolve(instance, depth).text()));
  }
  const Rational left = evaluate(instance.argument(0), depth + 1);
  const Rational right = evaluate(instance.argument(1), depth + 1);
  if (term.name == "+") return left + right;
  if (term.name == "-") return left - right;
  return term.name == "*" ? left * right : left / right;
}

bool Bindings::test(Instance goal) {
  const std::string& name = goal.term->name;
  if (name == "=") return unify(goal.argument(0), goal.argument(1));
  if (name == "is") return unify(goal.argument(0), keep(Term::of_number(evaluate(goal.argument(1)))));
  if (name == "\\=") {
    const Mark before = mark();
    const bool same = unify(goal.argument(0), goal.argument(1));
    undo(before);
    return !same;
  }
  const Rational left = evaluate(goal.argument(0));
  const auto order = left <=> evaluate(goal.argument(1));
  if (std::is_lt(order)) return name == "<" || name == "=<" || name == "=\\=";
  if (std::is_gt(order)) return name == ">" || name == ">=" || name == "=\\=";
  return name == "=:=" || name == "=<" || name == ">=";
}

}  // namespace sortal::decide
