// Recognises dates and times of day.
#pragma once

#include <string_view>

namespace sortal {

// Such as 2024-01-31T08:15:00Z, 31/01/2024, 31 Jan 2024 or 8:15 pm.
bool looks_like_time(std::string_view text);

}  // namespace sortal
