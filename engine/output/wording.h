// Numbers and users' text, as they are shown to people.
#pragma once

#include <string>
#include <string_view>

namespace sortal {

// With commas between thousands.
std::string grouped(double number, int decimals = 0);
// Such as "1 class" or "1,200 classes". Without a plural, an s is added.
std::string counted(double count, std::string_view singular, std::string_view plural = {});
// A share as a percentage, with as many digits as it takes not to be 0% when it is not.
std::string percent(double share, int decimals = 0);

// The text without control characters, which a terminal would obey, and cut to this many characters.
std::string printable(std::string_view text, size_t most = 32);

}  // namespace sortal
