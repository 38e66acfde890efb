// Prolog terms.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/decide/language/rational.h"

namespace sortal::decide {

// No term is nested deeper than this, so functions on terms may recurse.
inline constexpr uint16_t kMaxNesting = 200;
[[noreturn]] void refuse_nesting();

struct Term {
  // An atom is a compound without arguments. The unknown stands for a value that is not settled yet: it unifies
  // with everything.
  enum class Kind : uint8_t { kUnknown, kCompound, kNumber, kVariable };

  Kind kind = Kind::kUnknown;
  uint16_t height = 0;
  uint32_t variable = 0;  // Its number within the clause.
  Rational number;
  std::string name;  // Of a compound or a variable.
  std::vector<Term> arguments;

  static Term compound(std::string name, std::vector<Term> arguments = {});
  static Term of_number(Rational number);
  static Term of_variable(uint32_t variable, std::string name = "_");

  bool is_compound() const { return kind == Kind::kCompound; }
  bool is_number() const { return kind == Kind::kNumber; }
  bool is_variable() const { return kind == Kind::kVariable; }
  bool is_atom() const { return is_compound() && arguments.empty(); }
  bool is(std::string_view functor, size_t arity) const {
    return is_compound() && arguments.size() == arity && name == functor;
  }
  bool contains(Kind part) const;
  bool is_ground() const { return !contains(Kind::kVariable); }
  bool operator==(const Term& other) const;

  // As it would be written in a theory.
  std::string text() const;
  // As `text`, but an atom has no quotes.
  std::string label() const { return is_atom() ? name : text(); }
  // Such as density/2.
  std::string predicate() const { return name + '/' + std::to_string(arguments.size()); }
};

// How loosely an infix operator binds: 400 for * and /, 500 for + and -, 700 for built-in tests; 0 for other names.
int operator_priority(std::string_view name);
inline constexpr int kTestPriority = 700;
inline bool is_builtin(const Term& goal) {
  return goal.arguments.size() == 2 && operator_priority(goal.name) == kTestPriority;
}

// An atom of an uncertain predicate: its last argument is a value, and the rest names a node.
inline const Term& value_of(const Term& atom) { return atom.arguments.back(); }
Term with_value(Term atom, Term value);
std::string node_name(const Term& atom);
bool same_node(const Term& left, const Term& right);
bool names_one_node(const Term& atom);

// What each variable of a pattern stands for, by the variable's number.
using Substitution = std::vector<std::optional<Term>>;

// Extends the substitution so that the pattern equals the term. On failure it may be partly extended.
bool match(const Term& pattern, const Term& term, Substitution& substitution);
Term substitute(const Term& pattern, const Substitution& substitution);

}  // namespace sortal::decide
