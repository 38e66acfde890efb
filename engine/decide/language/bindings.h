// The values of logic variables: unification, arithmetic and undoing. Clauses are not copied: each use of one gets a
// frame, a run of slots for its variables.
#pragma once

#include <deque>
#include <vector>

#include "engine/decide/language/term.h"

namespace sortal::decide {

struct Instance {
  const Term* term = nullptr;
  uint32_t frame = 0;

  Instance argument(size_t index) const { return {&term->arguments[index], frame}; }
};

class Bindings {
 public:
  struct Mark {
    size_t slots = 0;
    size_t trail = 0;
    size_t kept = 0;
  };

  // Work beyond `max_steps` throws a Fault.
  explicit Bindings(size_t max_steps) : max_steps_(max_steps) {}

  uint32_t new_frame(size_t variables);
  // Holds a term made on the way, until it is undone.
  Instance keep(Term term, uint32_t frame = 0);
  Mark mark() const { return {slots_.size(), trail_.size(), kept_.size()}; }
  void undo(const Mark& mark);

  // What a variable stands for; any other term stands for itself.
  Instance follow(Instance instance, int depth = 0);
  // On failure some variables may have been bound.
  bool unify(Instance left, Instance right, int depth = 0);
  // Unifies all but the last arguments.
  bool unify_nodes(Instance left, Instance right);
  // Makes every free variable in the term unknown.
  void forget(Instance instance, int depth = 0);
  // The term with its variables' values filled in. Free ones are numbered by slot.
  Term resolve(Instance instance, int depth = 0);
  Rational evaluate(Instance instance, int depth = 0);
  // Runs a built-in goal.
  bool test(Instance goal);

  void spend(size_t steps);
  void allow(size_t more_steps) { max_steps_ += more_steps; }
  size_t steps() const { return steps_; }

 private:
  void bind(Instance variable, Instance value);

  std::vector<Instance> slots_;
  std::vector<uint32_t> trail_;
  std::deque<Term> kept_;
  size_t steps_ = 0;
  size_t max_steps_;
};

}  // namespace sortal::decide
