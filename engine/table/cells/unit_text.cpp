#include "engine/table/cells/unit_text.h"

#include "engine/table/cells/lexicon.h"

namespace sortal {

std::string_view unit_of(std::string_view text) {
  constexpr std::string_view kInNumbers = "0123456789+-., ";
  constexpr size_t kLongestUnit = 8;
  const size_t first_digit = text.find_first_of("0123456789");
  if (first_digit == std::string_view::npos) return {};
  const size_t end = text.find_last_of("0123456789") + 1;
  if (text.find_first_not_of(kInNumbers, first_digit) < end) return {};

  const std::string_view before = text.substr(0, first_digit);
  if (before.find_first_not_of(kInNumbers) != std::string_view::npos) {
    // Other text in front makes a name, such as room12.
    std::string_view unit = before.substr(before.find_first_not_of(kInNumbers));
    unit = trimmed(unit.substr(0, unit.find_last_not_of(kInNumbers) + 1));
    for (const std::string_view sign : {"$", "\u20AC", "\u00A3", "\u00A5", "\u20B9", "\u20A9", "\u20BD"}) {
      if (unit.ends_with(sign) && unit.size() <= sign.size() + 2) return unit;  // Such as US$.
    }
    for (const std::string_view code :
         {"USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD", "SEK", "kr", "Rs"}) {
      if (unit == code && !before.ends_with(code) && !before.ends_with('-')) return unit;
    }
    return {};
  }
  const std::string_view after = trimmed(text.substr(end));
  const bool ends_a_name = after.find_first_of("._-@") == 0;  // As in 12.jpg.
  return after.size() > kLongestUnit || ends_a_name ? std::string_view() : after;
}

std::string without_unit(std::string_view text, std::string_view unit) {
  if (text.ends_with(unit)) return std::string(trimmed(text.substr(0, text.size() - unit.size())));
  const size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  const std::string_view rest = trimmed(text.substr(sign));
  if (!rest.starts_with(unit)) return {};
  return std::string(text.substr(0, sign)).append(trimmed(rest.substr(unit.size())));
}

}  // namespace sortal
