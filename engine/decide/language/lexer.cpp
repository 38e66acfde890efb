#include "engine/decide/language/lexer.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "engine/decide/source.h"

namespace sortal::decide {
namespace {

constexpr int kByteOrderMark = 0xFEFF;

bool is_digit(int c) { return c >= '0' && c <= '9'; }
bool is_word_part(int c) { return c == '_' || (c > 0 && u_hasBinaryProperty(c, UCHAR_XID_CONTINUE)); }

}  // namespace

// The character at the cursor, or 0 at the end.
int Lexer::code_point(size_t& length) const {
  length = 0;
  if (at_ == text_.size()) return 0;
  UChar32 c = 0;
  const auto* bytes = reinterpret_cast<const uint8_t*>(text_.data() + at_);
  const size_t available = text_.size() - at_;
  U8_NEXT(bytes, length, available, c);
  if (c <= 0) throw Fault("this is not UTF-8 text. Save the file as plain text in UTF-8.");
  return c;
}

void Lexer::skip_layout() {
  for (size_t length = 0; at_ < text_.size(); at_ += length) {
    if (peek() == '%') at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
    const int c = code_point(length);
    if (c == '\n' || (c == '\r' && peek(1) != '\n')) ++line_;
    if (c != kByteOrderMark && !u_isUWhiteSpace(c)) return;
  }
}

void Lexer::skip_digits() {
  while (is_digit(peek())) ++at_;
}

std::string Lexer::word() {
  const size_t start = at_;
  for (size_t length = 0; is_word_part(code_point(length));) at_ += length;
  return std::string(text_.substr(start, at_ - start));
}

std::string Lexer::number() {
  const size_t start = at_;
  skip_digits();
  if (peek() == '.' && is_digit(peek(1))) {
    ++at_;
    skip_digits();
  }
  const size_t sign = peek(1) == '-' || peek(1) == '+' ? 1 : 0;
  if ((peek() == 'e' || peek() == 'E') && is_digit(peek(1 + sign))) {
    at_ += 1 + sign;
    skip_digits();
  }
  return std::string(text_.substr(start, at_ - start));
}

// A doubled quote stands for one.
std::string Lexer::quoted() {
  const char quote = text_[at_++];
  std::string text;
  for (size_t length = 0;; at_ += length) {
    const int c = code_point(length);
    if (c == 0 || c == '\n' || c == '\r')
      throw Fault(fmt::format("a quote is not closed. Add {} on this line.", quote));
    if (c == quote && (++at_, peek() != quote)) return text;
    text += text_.substr(at_, length);
  }
}

std::string Lexer::symbol() {
  const std::string_view rest = text_.substr(at_);
  if (peek() == '.' && is_digit(peek(1)) && (at_ == 0 || text_[at_ - 1] != ')')) {
    throw Fault("a number starts with a point. Write 0.5, not .5.");
  }
  for (const std::string_view mistake : {"<=", "=>", "==", "!=", "\\=="}) {
    if (rest.starts_with(mistake)) {
      throw Fault(fmt::format("there is no operator {}. Compare with < =< > >= =:= =\\= = or \\=.", mistake));
    }
  }
  if (rest.starts_with("/*")) throw Fault("there are no /* comments. Start each line of a comment with %.");
  for (const std::string_view known : {"(",  ")", ",",   ".",  ";", "::", ":-", "?", "=:=", "=\\=",
                                       "=<", "=", "\\=", ">=", ">", "<",  "+",  "-", "*",   "/"}) {
    if (!rest.starts_with(known)) continue;
    at_ += known.size();
    return std::string(known);
  }
  if (peek() == '[' || peek() == '!' || rest.starts_with("\\+")) {
    throw Fault("the language has no lists, cut or negation. Write one fact for each item and one rule for each case.");
  }
  size_t length = 0;
  const int c = code_point(length);
  throw Fault(fmt::format("unexpected character {} (U+{:04X}). Remove it, or put the name in 'straight quotes'.",
                          u_isgraph(c) ? rest.substr(0, length) : "?", c));
}

Token Lexer::next() {
  skip_layout();
  size_t length = 0;
  const int c = code_point(length);
  if (c == 0) return {Token::Kind::kEnd, "", line_};
  if (is_digit(c)) return {Token::Kind::kNumber, number(), line_};
  if (c == '\'' || c == '"') return {Token::Kind::kQuoted, quoted(), line_};
  if (c == '_' || (u_isupper(c) && is_word_part(c))) return {Token::Kind::kVariable, word(), line_};
  if (is_word_part(c)) return {Token::Kind::kName, word(), line_};
  return {Token::Kind::kSymbol, symbol(), line_};
}

}  // namespace sortal::decide
