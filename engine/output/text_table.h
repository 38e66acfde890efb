// A table for a terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sortal {

// `alignments` has one character for each column: '<' for left and '>' for right.
std::string text_table(std::string_view alignments, const std::vector<std::vector<std::string>>& lines);

}  // namespace sortal
