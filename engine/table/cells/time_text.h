// Writes and recognises dates and times of day.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sortal {

// As in ISO 8601. Dates count from the start of 1970. A clock alone may pass 24 hours.
std::string date_text(int64_t days);
std::string clock_text(int64_t ticks, int64_t in_second);
std::string time_in_seconds_text(double seconds, bool with_date, bool with_clock);

// Such as 2024-01-31T08:15:00Z, 31/01/2024, 31 Jan 2024 or 8:15 pm.
bool looks_like_time(std::string_view text);

}  // namespace sortal
