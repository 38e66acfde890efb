// Answers for people to read. They are made from the JSON, so the two cannot disagree.
#pragma once

#include <string>

#include "engine/decide/session/json_parts.h"

namespace sortal::decide {

// Of the ranges, only the closest calls are shown without `list_all`.
std::string summary_text(const Json& summary, bool list_all);

// The reply to one report, situation or question.
std::string reply_text(const Json& reply);

}  // namespace sortal::decide
