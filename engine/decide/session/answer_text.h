// Answers for people to read. They are made from the JSON, so the two cannot disagree.
#pragma once

#include <string>

#include "engine/decide/session/json_parts.h"

namespace sortal::decide {

std::string summary_text(const Json& summary);

// The reply to one report, situation or question.
std::string reply_text(const Json& reply);

}  // namespace sortal::decide
