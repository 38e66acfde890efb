// Words made from the fields of an answer, for the text and the page.
#pragma once

#include <string>
#include <string_view>

#include "engine/decide/session/json_parts.h"

namespace sortal::decide {

// A string as it is, a number rounded, an array or an object as a list.
std::string plain(const Json& value, const char* between = " ");
// Fills each {key} in the pattern with that field of the object.
std::string filled(std::string_view pattern, const Json& object);
// The same, or nothing if the object lacks `key` or it is empty.
std::string filled_if(const char* key, std::string_view pattern, const Json& object);

// What the ranges are about, which when looking ahead is not the policy shown.
const char* ranged_policy(const Json& summary);
// Such as "0.25 to 1", and for one end of it "measure = no".
std::string range_text(const Json& range);
std::string change_text(const Json& end);

}  // namespace sortal::decide
