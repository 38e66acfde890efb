#include "engine/output/wording.h"

#include <fmt/core.h>

#include <algorithm>

namespace sortal {

std::string grouped(double number, int decimals) {
  std::string text = fmt::format("{:.{}f}", number, decimals);
  const size_t sign = text.starts_with('-') ? 1 : 0;
  for (size_t at = std::min(text.find('.'), text.size()); at > sign + 3;) text.insert(at -= 3, ",");
  return text;
}

std::string counted(double count, std::string_view singular, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", singular);
  return fmt::format("{} {}{}", grouped(count), plural.empty() ? singular : plural, plural.empty() ? "s" : "");
}

std::string percent(double share, int decimals) {
  const std::string text = fmt::format("{:.{}f}%", 100 * share, decimals);
  return share > 0 && text.find_first_of("123456789") == std::string::npos ? fmt::format("{:.1g}%", 100 * share) : text;
}

std::string printable(std::string_view text, size_t most) {
  std::string shown;
  size_t characters = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool continues = (byte & 0xC0) == 0x80;
    if (!continues && ++characters > most) return shown + "...";
    shown += byte < ' ' || byte == 0x7F ? ' ' : c;
  }
  return shown;
}

}  // namespace sortal
