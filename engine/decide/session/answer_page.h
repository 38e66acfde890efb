// The answer as one page. Its figures come from the JSON, as those of the text do.
#pragma once

#include <string>

#include "engine/decide/session/json_parts.h"
#include "engine/decide/session/outlook.h"

namespace sortal::decide {

std::string answer_page(const std::string& title, const Json& summary, const Diagram& base, const Outlook& outlook);

}  // namespace sortal::decide
