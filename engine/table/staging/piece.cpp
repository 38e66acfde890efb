#include "engine/table/staging/piece.h"

#include <fmt/core.h>

namespace sortal {

uint64_t Lines::line_of(size_t row) const {
  uint64_t line = row;
  for (const auto& [jump_row, jump_line] : jumps) {
    if (jump_row <= row) line = jump_line + (row - jump_row);
  }
  return line;
}

std::string Lines::name_line(uint64_t line) const {
  return file.empty() ? fmt::format("row {}", first + line) : fmt::format("{}, line {}", file, first + line);
}

}  // namespace sortal
