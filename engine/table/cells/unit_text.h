// Numbers that were typed with a unit, such as 39.1 mm, 12% or $12.50.
#pragma once

#include <string>
#include <string_view>

namespace sortal {

// The currency sign before the number, or the short text after it. Empty if the text is not of that form.
std::string_view unit_of(std::string_view text);
// The text without that unit: -12.50 for -$12.50. Empty if it is not at either end.
std::string without_unit(std::string_view text, std::string_view unit);

}  // namespace sortal
