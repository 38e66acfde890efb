#include "engine/output/text_table.h"

#include <fmt/core.h>

#include <algorithm>

namespace sortal {

std::string text_table(std::string_view alignments, const std::vector<std::vector<std::string>>& lines) {
  std::vector<size_t> widths(alignments.size());
  for (const auto& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], line[i].size());
  }
  std::string text;
  for (const auto& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) {
      text += alignments[i] == '<' ? fmt::format("{:<{}}  ", line[i], widths[i])
                                   : fmt::format("{:>{}}  ", line[i], widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace sortal
