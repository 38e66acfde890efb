// The diagram and the policy, drawn for the page. Each is cut short where it would be too large to read, and says so.
#pragma once

#include <string>

#include "engine/decide/session/outlook.h"

namespace sortal::decide {

std::string diagram_drawing(const Diagram& diagram);
std::string policy_drawing(const Outlook& outlook);

}  // namespace sortal::decide
