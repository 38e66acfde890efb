#include "engine/decide/language/parser.h"
#include "engine/decide/wording.h"

namespace sortal::decide {
namespace {

Term binary(std::string name, Term left, Term right) {
  // A written fraction is a number, so that the value 1/3 equals the result of X is 1/3.
  if (name == "/" && left.is_number() && right.is_number()) return Term::of_number(left.number / right.number);
  std::vector<Term> operands;
  operands.push_back(std::move(left));
  operands.push_back(std::move(right));
  return Term::compound(std::move(name), std::move(operands));
}

void require_predicate(const Term& atom, bool builtin_allowed) {
  const bool is_operation = operator_priority(atom.name) != 0 && !(builtin_allowed && is_builtin(atom));
  if (atom.is_compound() && !is_operation) return;
  throw Fault(fmt::format("{} is not a {}. Write a lower-case name and its arguments, as in door_count(room2, 2).",
                          atom.text(), builtin_allowed ? "goal" : "fact or a head"));
}

}  // namespace

std::string Clause::text() const {
  std::vector<std::string> choices;
  std::vector<std::string> goals;
  for (const Head& head : heads) {
    choices.push_back((decision ? "?::" : head.probability ? head.probability->text() + "::" : "") + head.atom.text());
  }
  goals.reserve(body.size());
  for (const Goal& goal : body) goals.push_back(goal.atom.text());
  return join(choices, "; ") + (goals.empty() ? "" : " :- ") + join(goals) + ".";
}

void Parser::advance() {
  previous_line_ = token_.line;
  token_ = lexer_.next();
}

bool Parser::accept(std::string_view symbol) {
  if (!token_.is(symbol)) return false;
  advance();
  return true;
}

void Parser::unexpected(const char* wanted) {
  fault_line_ = previous_line_;  // What is missing belongs after the last good token.
  const std::string found = token_.kind == Token::Kind::kEnd ? "the end of the text" : "`" + token_.text + "`";
  throw Fault(fmt::format("syntax error at {}. Write {} before it.", found, wanted));
}

std::optional<Clause> Parser::next_clause() {
  try {
    advance();
    if (token_.kind == Token::Kind::kEnd) return std::nullopt;
    previous_line_ = token_.line;
    return clause();
  } catch (const Fault& fault) {
    fail({file_, fault_line_ != 0 ? fault_line_ : lexer_.line()}, "{}", fault.what());
  }
}

std::optional<Clause> Parser::next_fact() {
  std::optional<Clause> fact = next_clause();
  if (!fact) return fact;
  if (fact->is_choice() || !fact->body.empty()) {
    fail(fact->place, "only facts belong in this file. Move rules and probabilities to a theory.");
  }
  if (!fact->variables.empty()) {
    fail(fact->place, "{} is a variable, and a fact here must have none. Start the name in lower case, or quote it.",
         fact->variables[0]);
  }
  return fact;
}

// Stops on the full stop, so that a fault in the next clause is not raised before this one is used.
Clause Parser::clause() {
  Clause clause;
  clause.place = {file_, token_.line};
  variables_.clear();
  variable_numbers_.clear();
  do add_head(clause);
  while (accept(";"));
  if (accept(":-")) {
    do {
      const size_t line = token_.line;
      clause.body.push_back({expression(kTestPriority, 0), line});
      require_predicate(clause.body.back().atom, true);
    } while (accept(","));
    if (token_.is(";")) throw Fault("a body cannot hold alternatives. Write one rule for each.");
  }
  if (!token_.is(".")) unexpected(clause.body.empty() ? "a full stop" : "a comma or a full stop");
  clause.variables = variables_;
  return clause;
}

void Parser::add_head(Clause& clause) {
  Head head;
  const bool option = accept("?");
  if (option && !accept("::")) unexpected("::");
  head.atom = expression(kTestPriority, 0);
  if (!option && accept("::")) {
    head.probability = std::move(head.atom);
    head.atom = expression(kTestPriority, 0);
  }
  require_predicate(head.atom, false);
  if (clause.heads.empty()) {
    clause.decision = option;
  } else if (option != clause.decision || !clause.is_choice() || (!option && !head.probability)) {
    throw Fault("these heads are of different kinds. Give each a probability, as in 0.5::a(x), or mark each with ?::.");
  }
  clause.heads.push_back(std::move(head));
}

Term Parser::expression(int priority, int depth) {
  Term left = primary(depth);
  while (token_.kind == Token::Kind::kSymbol || token_.kind == Token::Kind::kName) {
    const int binding = operator_priority(token_.text);
    if (binding == 0 || binding > priority) break;
    std::string name = token_.text;
    advance();
    left = binary(std::move(name), std::move(left), expression(binding - 1, depth + 1));
    if (binding == kTestPriority) break;
  }
  return left;
}

Term Parser::primary(int depth) {
  if (depth > kMaxNesting) refuse_nesting();
  if (accept("+")) return primary(depth + 1);
  if (accept("-")) {
    Term operand = primary(depth + 1);
    return operand.is_number() ? Term::of_number(-operand.number) : Term::compound("-", {std::move(operand)});
  }
  if (accept("(")) {
    Term inner = expression(kTestPriority, depth + 1);
    if (!accept(")")) unexpected("a closing bracket");
    return inner;
  }
  if (token_.kind == Token::Kind::kEnd || token_.kind == Token::Kind::kSymbol) unexpected("a name or a number");
  Term term = token_.kind == Token::Kind::kNumber     ? Term::of_number(Rational::from_decimal(token_.text))
              : token_.kind == Token::Kind::kVariable ? variable(token_.text)
                                                      : Term::compound(token_.text);
  advance();
  if (term.is_variable() && token_.is("(")) {
    throw Fault(
        fmt::format("{0} is a variable and takes no arguments. Start it in lower case, or write '{0}'.", term.name));
  }
  if (!term.is_compound() || !accept("(")) return term;
  do term.arguments.push_back(expression(kTestPriority, depth + 1));
  while (accept(","));
  if (!accept(")")) unexpected("a comma or a closing bracket");
  return Term::compound(std::move(term.name), std::move(term.arguments));
}

Term Parser::variable(const std::string& name) {
  auto number = static_cast<uint32_t>(variables_.size());
  if (name != "_") number = variable_numbers_.try_emplace(name, number).first->second;
  if (number == variables_.size()) variables_.push_back(name);
  return Term::of_variable(number, name);
}

Clause fact_clause(Term atom, Place place) {
  Clause clause;
  clause.heads.push_back({std::move(atom), std::nullopt});
  clause.place = std::move(place);
  return clause;
}

int open_brackets(std::string_view line, int open) {
  try {
    Lexer lexer(line, 1);
    for (Token token = lexer.next(); token.kind != Token::Kind::kEnd; token = lexer.next()) {
      if (token.is(".")) open = 0;
      open += static_cast<int>(token.is("(")) - static_cast<int>(token.is(")"));
    }
  } catch (const Fault&) {
    return 0;
  }
  return open;
}

}  // namespace sortal::decide
