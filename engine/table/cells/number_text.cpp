#include "engine/table/cells/number_text.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>

#include "engine/table/limits.h"
#include "engine/table/unicode.h"

namespace sortal {
namespace {

// Takes the marks from between groups of three digits. The text is unchanged if it has no such groups.
std::string without_grouping(const std::string& text, NumberStyle style) {
  const size_t first = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  size_t at = text.find_first_not_of("0123456789", first);
  if (at == std::string::npos || at == first || at > first + 3 || text[first] == '0') return text;
  const char between = text[at];
  const char other_mark = style.decimal_mark == '.' ? ',' : '.';
  if (between != ' ' && between != '\'' && !(style.grouping && between == other_mark)) return text;
  std::string plain = text.substr(0, at);
  for (; at < text.size() && text[at] == between; at += 4) {
    const std::string group = text.substr(at + 1, 3);
    if (group.size() != 3 || !std::all_of(group.begin(), group.end(), is_digit)) return text;
    plain += group;
  }
  return at == text.size() || text[at] == style.decimal_mark ? plain + text.substr(at) : text;
}

}  // namespace

bool parse_plain_number(std::string_view text, char mark, double& number) {
  if (text.empty()) return false;
  // Signs come at random, so they are taken without a branch.
  const bool negative = text[0] == '-';
  text.remove_prefix(static_cast<size_t>(negative) + static_cast<size_t>(text[0] == '+'));
  if (text.starts_with('-')) return false;
  const char* end = text.data() + text.size();
  const auto result = fast_float::from_chars_advanced(
      text.data(), end, number, fast_float::parse_options(fast_float::chars_format::general, mark));
  number = number * (1 - 2 * static_cast<int>(negative)) + 0.0;  // Minus zero becomes zero.
  return result.ec == std::errc() && result.ptr == end && std::fabs(number) <= kMaxNumber;
}

std::optional<double> parse_number(std::string_view text, NumberStyle style) {
  if (text.empty() || is_ascii_letter(text.front()) || is_ascii_letter(text.back())) return std::nullopt;
  double number = 0;
  if (parse_plain_number(text, style.decimal_mark, number)) return number;
  constexpr size_t kLongestGrouped = 96;
  // Of the characters beyond ASCII, only wide forms, spaces and the minus can be in a number.
  const auto is_convertible = [&](size_t at) {
    const std::string_view rest = text.substr(at);
    if ((rest[0] & 0x80) == 0) return at == 0 || (rest[0] != '-' && rest[0] != ':' && rest[0] != '/');
    return (rest[0] & 0xC0) != 0xC0 || rest.starts_with("\xEF\xBC") || rest.starts_with("\u00A0") ||
           rest.starts_with("\u202F") || rest.starts_with("\u2009") || rest.starts_with("\u2212");
  };
  if (text.size() > kLongestGrouped) return std::nullopt;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!is_convertible(at)) return std::nullopt;
  }
  std::string plain = compatible(text);
  if (plain.starts_with("\u2212")) plain.replace(0, 3, "-");
  if (parse_plain_number(without_grouping(plain, style), style.decimal_mark, number)) return number;
  return std::nullopt;
}

std::string number_name(double number, char decimal_mark) {
  std::array<char, 32> text{};
  char* const limit = text.data() + text.size();
  char* end = nullptr;
  if (!(std::fabs(number) < kLongNumber)) {
    end = std::to_chars(text.data(), limit, number, std::chars_format::scientific).ptr;
  } else if (is_whole(number)) {
    end = std::to_chars(text.data(), limit, static_cast<int64_t>(number)).ptr;
  } else {
    end = std::to_chars(text.data(), limit, number).ptr;
  }
  std::replace(text.data(), end, '.', decimal_mark);
  return {text.data(), end};
}

double widen_as_written(float number) {
  const double wide = number;
  if (!std::isfinite(number) || (std::fabs(wide) < 0x1p24 && is_whole(wide))) return wide;
  if (std::fabs(wide) >= 1e-4 && std::fabs(wide) < 1e6) {
    // Text of up to six digits is found by rounding to six, and nine are always enough.
    double scale = 1;
    while (std::fabs(wide) * scale < 1e5) scale *= 10;
    for (int digits = 6; digits <= 9; ++digits, scale *= 10) {
      const double rounded = std::rint(wide * scale) / scale;
      if (static_cast<float>(rounded) == number) return rounded;
    }
  }
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.data(), text.data() + text.size(), number, std::chars_format::scientific).ptr;
  double written = wide;
  fast_float::from_chars(text.data(), end, written);
  return written;
}

}  // namespace sortal
