// Reads clauses: the one parser behind theories, examples, reports and relational facts.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/decide/language/lexer.h"
#include "engine/decide/language/term.h"
#include "engine/decide/source.h"

namespace sortal::decide {

struct Head {
  Term atom;
  std::optional<Term> probability;  // An expression. Absent for a bare head and for an option of a decision.
};

struct Goal {
  Term atom;
  size_t line = 0;
};

struct Clause {
  std::vector<Head> heads;
  std::vector<Goal> body;
  std::vector<std::string> variables;  // Names, by number.
  bool decision = false;
  Place place;

  const Term& atom() const { return heads.front().atom; }
  bool is_choice() const { return decision || heads.front().probability.has_value(); }
  std::string text() const;
};

class Parser {
 public:
  // The text must outlive the parser. `start` is the place of its first line.
  Parser(std::string_view text, Place start) : lexer_(text, start.line), file_(std::move(start.file)) {}
  explicit Parser(const Source& source) : Parser(source.text, {source.name, 1}) {}

  // Nothing at the end of the text.
  std::optional<Clause> next_clause();
  // As `next_clause`, where only facts without variables are allowed.
  std::optional<Clause> next_fact();

 private:
  void advance();
  bool accept(std::string_view symbol);
  [[noreturn]] void unexpected(const char* wanted);
  Clause clause();
  void add_head(Clause& clause);
  Term expression(int priority, int depth);
  Term primary(int depth);
  Term variable(const std::string& name);

  Lexer lexer_;
  std::string file_;
  Token token_;
  size_t previous_line_ = 0;
  size_t fault_line_ = 0;  // Where a fault belongs, if not at the lexer's cursor.
  std::vector<std::string> variables_;
  std::unordered_map<std::string, uint32_t> variable_numbers_;
};

Clause fact_clause(Term atom, Place place);

// How many brackets are open after this line, if `open` were before it. A full stop or bad text closes them all.
int open_brackets(std::string_view line, int open);

}  // namespace sortal::decide
