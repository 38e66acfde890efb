#include "engine/decide/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace sortal::decide {

std::string join(const std::vector<std::string>& parts, const char* separator) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) text.append(i == 0 ? "" : separator).append(parts[i]);
  return text;
}

std::string join_some(const std::vector<std::string>& parts, const char* separator) {
  constexpr size_t kShown = 20;
  if (parts.size() <= kShown) return join(parts, separator);
  return fmt::format("{} and {} more", join({parts.begin(), parts.begin() + kShown}, separator), parts.size() - kShown);
}

std::string rounded(double number, int decimals) {
  const double size = std::abs(number);
  if (size > 1e-12 && (size < 1e-3 || size >= 1e15)) return fmt::format("{:.3g}", number);
  std::string text = fmt::format("{:.{}f}", number, decimals);
  if (text.find('.') != std::string::npos) text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text == "-0" ? "0" : text;
}

std::string significant(double number) {
  const double size = std::max(std::abs(number), 1e-3);
  return rounded(number, std::max(0, 3 - static_cast<int>(std::floor(std::log10(size)))));
}

std::string percentage(double probability) {
  if (probability > 0.9995 && probability < 1 - 1e-12) return "over 99.9%";
  return fmt::format("{:.3g}%", 100 * probability);
}

}  // namespace sortal::decide
