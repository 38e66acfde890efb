#include "engine/decide/source.h"

#include <cmath>
#include <fstream>

#include "engine/system/files.h"

namespace sortal::decide {

// A diagram can be a hundred megabytes, and a string that grew to that size would be copied over and over.
Source read_source(const std::string& path) {
  std::error_code no_size;
  const size_t size = std::filesystem::file_size(path, no_size);
  Source source{path, std::string(no_size ? 0 : size, '\0')};
  const bool whole = !source.text.empty() &&
                     std::ifstream(path, std::ios::binary).read(source.text.data(), static_cast<std::streamsize>(size));
  if (!whole) source.text = read_file(path);
  return source;
}

void refuse_overwriting(const std::string& input, const std::string& output) {
  std::error_code absent;
  if (!std::filesystem::equivalent(input, output, absent)) return;
  throw UsageError(fmt::format("{} is an input, and would be lost; write to another file", output));
}

std::string join(const std::vector<std::string>& parts, const char* separator) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) text.append(i == 0 ? "" : separator).append(parts[i]);
  return text;
}

std::string join_some(const std::vector<std::string>& parts) {
  constexpr size_t kShown = 20;
  if (parts.size() <= kShown) return join(parts);
  return fmt::format("{} and {} more", join({parts.begin(), parts.begin() + kShown}), parts.size() - kShown);
}

std::string rounded(double number, int decimals) {
  const double size = std::abs(number);
  if (size > 1e-12 && (size < 1e-3 || size >= 1e15)) return fmt::format("{:.3g}", number);
  std::string text = fmt::format("{:.{}f}", number, decimals);
  if (text.find('.') != std::string::npos) text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text == "-0" ? "0" : text;
}

}  // namespace sortal::decide
