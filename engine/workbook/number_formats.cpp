#include "engine/workbook/number_formats.h"

#include <algorithm>
#include <cctype>
#include <string>

namespace sortal {
namespace {

// The first section, in small letters, without its literal text, colours and locale.
std::string format_symbols(std::string_view code) {
  std::string symbols;
  for (size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
    const char c = code[at];
    if (c == '"' || c == '[') {
      const size_t end = std::min(code.find(c == '"' ? '"' : ']', at + 1), code.size());
      const bool is_elapsed_time = c == '[' && code.find_first_not_of("hHmMsS", at + 1) == end;
      if (is_elapsed_time) symbols += 'h';
      at = end;
    } else if (c == '\\' || c == '_' || c == '*') {
      ++at;
    } else {
      symbols += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    }
  }
  return symbols;
}

}  // namespace

NumberLook look_of_built_in_format(size_t number) {
  using enum NumberLook::Kind;
  const auto within = [&](size_t first, size_t last) { return number >= first && number <= last; };
  if (within(9, 10)) return {kPercent};
  if (number == 22) return {kMoment};
  if (within(18, 21) || within(32, 33) || within(45, 47)) return {kClock};
  return {within(14, 17) || within(27, 36) || within(50, 58) ? kDate : kPlain};
}

NumberLook look_of_format(std::string_view code) {
  using enum NumberLook::Kind;
  const std::string symbols = format_symbols(code);
  const auto has = [&](const char* letters) { return symbols.find_first_of(letters) != std::string::npos; };
  if (symbols.find("general") != std::string::npos) return {};
  if (has("hs")) return {has("dy") ? kMoment : kClock};
  if (has("dmy")) return {kDate};
  if (has("%")) return {kPercent};
  return {kPlain, symbols.find_first_not_of('0') == std::string::npos ? symbols.size() : 0};
}

}  // namespace sortal
