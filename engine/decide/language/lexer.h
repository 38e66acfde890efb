// Cuts the text of a theory into tokens. Bad text throws a Fault, and `line` says where.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sortal::decide {

struct Token {
  enum class Kind { kEnd, kName, kQuoted, kVariable, kNumber, kSymbol };

  Kind kind = Kind::kEnd;
  std::string text;
  size_t line = 0;

  bool is(std::string_view symbol) const { return kind == Kind::kSymbol && text == symbol; }
};

class Lexer {
 public:
  Lexer(std::string_view text, size_t first_line) : text_(text), line_(first_line) {}

  Token next();
  size_t line() const { return line_; }

 private:
  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  int code_point(size_t& length) const;
  void skip_layout();
  void skip_digits();
  std::string word();
  std::string number();
  std::string quoted();
  std::string symbol();

  std::string_view text_;
  size_t at_ = 0;
  size_t line_;
};

}  // namespace sortal::decide
