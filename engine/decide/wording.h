// Lists and numbers, as answers and messages show them.
#pragma once

#include <string>
#include <vector>

namespace sortal::decide {

std::string join(const std::vector<std::string>& parts, const char* separator = ", ");

// As `join`, but a long list is cut short. For messages.
std::string join_some(const std::vector<std::string>& parts, const char* separator = ", ");

// A number for people to read: up to six decimals, without trailing zeros.
std::string rounded(double number, int decimals = 6);
// To four significant digits, or all those before the point.
std::string significant(double number);
// Such as "16.7%". What is uncertain never shows as 0% or 100%.
std::string percentage(double probability);

}  // namespace sortal::decide
