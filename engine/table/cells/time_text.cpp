#include "engine/table/cells/time_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <string>

#include "engine/table/cells/number_text.h"
#include "engine/table/unicode.h"

namespace sortal {
namespace {

bool begins_one_of(std::string_view word, std::initializer_list<std::string_view> names) {
  return word.size() >= 3 && std::any_of(names.begin(), names.end(), [&](auto name) { return name.starts_with(word); });
}

// The text with n for one or two digits, Y for four, d for other runs, M for a month, and no weekdays or small words.
// It is empty if the text has a word that no time has.
std::string time_shape(std::string_view text) {
  std::string shape;
  for (size_t at = 0; at < text.size();) {
    const auto same_kind = is_digit(text[at]) ? is_digit : is_ascii_letter;
    const size_t length = std::find_if_not(text.begin() + at, text.end(), same_kind) - text.begin() - at;
    const std::string word = folded(text.substr(at, length));
    if (length == 0) {
      shape += text[at];
    } else if (is_digit(text[at])) {
      shape += length <= 2 ? 'n' : length == 4 ? 'Y' : 'd';
    } else if (begins_one_of(word, {"january", "february", "march", "april", "may", "june", "july", "august",
                                    "september", "october", "november", "december"})) {
      shape += 'M';
    } else if (!begins_one_of(word, {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}) &&
               (length > 4 || shape.empty())) {
      return {};
    }
    at += std::max<size_t>(length, 1);
  }
  return shape;
}

}  // namespace

std::string date_text(int64_t days) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days % 10'000'000))};
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()));
}

std::string clock_text(int64_t ticks, int64_t in_second) {
  const int64_t seconds = ticks / in_second;
  std::string text = fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (ticks % in_second != 0) text += "." + std::to_string(in_second + ticks % in_second).substr(1);
  return text;
}

std::string time_in_seconds_text(double seconds, bool with_date, bool with_clock) {
  constexpr double kMostSeconds = 9e11;  // Within the years that std::chrono has.
  constexpr int64_t kInSecond = 1000;
  constexpr int64_t kInDay = 86'400 * kInSecond;
  if (!(std::fabs(seconds) < kMostSeconds)) return number_name(seconds);
  const int64_t ticks = std::llround(seconds * kInSecond);
  if (!with_date) return (ticks < 0 ? "-" : "") + clock_text(std::abs(ticks), kInSecond);
  const int64_t in_day = (ticks % kInDay + kInDay) % kInDay;
  return date_text((ticks - in_day) / kInDay) + (with_clock ? " " + clock_text(in_day, kInSecond) : "");
}

bool looks_like_time(std::string_view text) {
  if (text.size() < 4 || text.size() > 48) return false;
  const std::string shape = time_shape(text);
  for (const char* start : {"Y-n-n", "Y/n/n", "Y.n.n", "n/n/Y", "n-n-Y", "n.n.Y", "n/n/n", "n:n"}) {
    if (shape.starts_with(start)) return true;
  }
  const auto numbers = std::count_if(shape.begin(), shape.end(), [](char c) { return c == 'n' || c == 'Y'; });
  return numbers >= 2 && shape.find('M') != std::string::npos;
}

}  // namespace sortal
