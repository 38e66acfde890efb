#include "engine/decide/language/term.h"

#include <algorithm>

#include "engine/decide/source.h"
#include "engine/decide/wording.h"

namespace sortal::decide {
namespace {

std::string quoted_if_needed(const std::string& name) {
  const auto starts_name = [](unsigned char c) { return (c >= 'a' && c <= 'z') || c >= 0x80; };
  const auto continues_name = [&](unsigned char c) {
    return starts_name(c) || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
  };
  if (!name.empty() && starts_name(name[0]) && std::all_of(name.begin(), name.end(), continues_name)) return name;
  std::string text = "'";
  for (const char c : name) text.append(c == '\'' ? 2 : 1, c);
  return text + "'";
}

// The term as an operand that may bind no more loosely than `allowed`.
std::string operand_text(const Term& term, int allowed) {
  int priority = term.arguments.size() == 2 ? operator_priority(term.name) : 0;
  std::string text = term.text();
  if (term.is_number() && text.find('/') != std::string::npos) priority = operator_priority("/");
  return priority > allowed ? "(" + text + ")" : text;
}

}  // namespace

void refuse_nesting() {
  throw Fault(
      fmt::format("a term is nested more than {} deep. Flatten it, or end the rule that builds it.", kMaxNesting));
}

Term Term::compound(std::string name, std::vector<Term> arguments) {
  Term term;
  term.kind = Kind::kCompound;
  for (const Term& argument : arguments) term.height = std::max<uint16_t>(term.height, argument.height + 1);
  if (term.height > kMaxNesting) refuse_nesting();
  term.name = std::move(name);
  term.arguments = std::move(arguments);
  return term;
}

Term Term::of_number(Rational number) {
  Term term;
  term.kind = Kind::kNumber;
  term.number = number;
  return term;
}

Term Term::of_variable(uint32_t variable, std::string name) {
  Term term;
  term.kind = Kind::kVariable;
  term.variable = variable;
  term.name = std::move(name);
  return term;
}

bool Term::contains(Kind part) const {
  return kind == part ||
         std::any_of(arguments.begin(), arguments.end(), [&](const Term& inner) { return inner.contains(part); });
}

bool Term::operator==(const Term& other) const {
  if (kind != other.kind) return false;
  if (is_variable()) return variable == other.variable;
  return number == other.number && name == other.name && arguments == other.arguments;
}

std::string Term::text() const {
  if (kind == Kind::kUnknown) return "_";
  if (is_number()) return number.text();
  if (is_variable()) return name;
  if (arguments.empty()) return quoted_if_needed(name);
  if (is("-", 1)) return "-" + operand_text(arguments[0], 0);
  if (const int priority = operator_priority(name); priority != 0 && arguments.size() == 2) {
    const int left = priority == kTestPriority ? priority - 1 : priority;
    return operand_text(arguments[0], left) + ' ' + name + ' ' + operand_text(arguments[1], priority - 1);
  }
  std::vector<std::string> parts;
  parts.reserve(arguments.size());
  for (const Term& argument : arguments) parts.push_back(argument.text());
  return quoted_if_needed(name) + '(' + join(parts) + ')';
}

int operator_priority(std::string_view name) {
  if (name == "*" || name == "/") return 400;
  if (name == "+" || name == "-") return 500;
  for (const std::string_view test : {"is", "<", "=<", ">", ">=", "=:=", "=\\=", "=", "\\="}) {
    if (name == test) return kTestPriority;
  }
  return 0;
}

Term with_value(Term atom, Term value) {
  atom.arguments.back() = std::move(value);
  return Term::compound(std::move(atom.name), std::move(atom.arguments));
}

std::string node_name(const Term& atom) {
  return Term::compound(atom.name, {atom.arguments.begin(), atom.arguments.end() - 1}).label();
}

bool same_node(const Term& left, const Term& right) {
  return left.is(right.name, right.arguments.size()) &&
         std::equal(left.arguments.begin(), left.arguments.end() - 1, right.arguments.begin());
}

bool names_one_node(const Term& atom) {
  return std::all_of(atom.arguments.begin(), atom.arguments.end() - 1, [](const Term& t) { return t.is_ground(); });
}

bool match(const Term& pattern, const Term& term, Substitution& substitution) {
  if (pattern.kind == Term::Kind::kUnknown) return true;
  if (pattern.is_variable()) {
    if (substitution.size() <= pattern.variable) substitution.resize(pattern.variable + 1);
    std::optional<Term>& bound = substitution[pattern.variable];
    if (!bound) bound = term;
    return *bound == term;
  }
  if (!pattern.is_compound()) return pattern == term;
  if (!term.is(pattern.name, pattern.arguments.size())) return false;
  for (size_t i = 0; i < pattern.arguments.size(); ++i) {
    if (!match(pattern.arguments[i], term.arguments[i], substitution)) return false;
  }
  return true;
}

Term substitute(const Term& pattern, const Substitution& substitution) {
  if (pattern.is_variable() && pattern.variable < substitution.size()) {
    return substitution[pattern.variable].value_or(pattern);
  }
  if (pattern.arguments.empty()) return pattern;
  std::vector<Term> arguments;
  arguments.reserve(pattern.arguments.size());
  for (const Term& argument : pattern.arguments) arguments.push_back(substitute(argument, substitution));
  return Term::compound(pattern.name, std::move(arguments));
}

}  // namespace sortal::decide
