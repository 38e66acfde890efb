// How messages name an option. Each interface spells options in its own way, so no message holds a spelling itself.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace sortal {

// An option, given by its name on the command line without the dashes, as the user of this interface would write it:
// spelled("max-classes") is --max-classes, or `max_classes` in Python. With a value, it is the whole setting.
std::string spelled(std::string_view option, std::string_view value = {});

// Replaces the command line's spelling. Each interface links its own copy of the engine, and calls this as it loads.
// The function may be called on any thread.
void set_option_spelling(std::function<std::string(std::string_view option, std::string_view value)> spelling);

}  // namespace sortal
