// Knows files that are not delimited text by their first bytes, so that none is read as a table of nonsense.
#pragma once

#include <string>
#include <string_view>

namespace sortal {

// Throws InputError with the format's name and a way to convert it.
void refuse_other_formats(std::string_view head, const std::string& name);

}  // namespace sortal
