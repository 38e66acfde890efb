#include "engine/readstat/time_formats.h"

#include <algorithm>
#include <cctype>
#include <chrono>
#include <cmath>
#include <initializer_list>
#include <string>

namespace sortal {
namespace {

using enum LabelledColumn::Kind;

constexpr double kDaySeconds = 86'400;
constexpr double kStartOf1960 = -3653 * kDaySeconds;
constexpr double kStartOfGregorian = -141'428 * kDaySeconds;  // 14 October 1582.

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::any_of(starts.begin(), starts.end(), [&](std::string_view start) { return text.starts_with(start); });
}

std::optional<TimeFormat> spss_time(std::string_view name) {
  if (starts_with_any(name, {"DATETIME", "YMDHMS"})) return TimeFormat{kMoment, kStartOfGregorian};
  if (starts_with_any(name, {"DATE", "ADATE", "EDATE", "JDATE", "SDATE", "QYR", "MOYR", "WKYR"})) {
    return TimeFormat{kDate, kStartOfGregorian};
  }
  if (name.starts_with("TIME")) return TimeFormat{kClock};
  return {};
}

std::optional<TimeFormat> stata_time(std::string_view name) {
  if (starts_with_any(name, {"%TC"})) return TimeFormat{kMoment, kStartOf1960, 0.001};
  if (starts_with_any(name, {"%TD", "%D"})) return TimeFormat{kDate, kStartOf1960, kDaySeconds};
  for (const auto& [start, parts] : {std::pair("%TW", 52), {"%TM", 12}, {"%TQ", 4}, {"%TH", 2}}) {
    if (name.starts_with(start)) return TimeFormat{kDate, 0, 0, parts};
  }
  return {};
}

// Users name formats of their own, such as TIMESPENT, so the name must match up to its width.
std::optional<TimeFormat> sas_time(std::string_view name) {
  name = name.substr(0, name.find_last_not_of("0123456789.") + 1);
  const auto is_any = [&](std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  if (is_any({"DATETIME", "DATEAMPM", "MDYAMPM", "DTDATE", "NLDATM", "E8601DT", "E8601DZ", "B8601DT", "IS8601DT"})) {
    return TimeFormat{kMoment, kStartOf1960};
  }
  if (is_any({"TIME", "TIMEAMPM", "TOD", "HHMM", "E8601TM", "B8601TM", "IS8601TM"})) return TimeFormat{kClock};
  if (is_any({"DATE", "NLDATE", "MONYY", "YYMON", "JULIAN", "WEEKDATE", "WEEKDATX", "WORDDATE", "WORDDATX", "E8601DA",
              "B8601DA", "IS8601DA", "EURDFDD", "EURDFDE"}) ||
      starts_with_any(name, {"DDMMYY", "MMDDYY", "YYMM", "MMYY", "YYQ"})) {
    return TimeFormat{kDate, kStartOf1960, kDaySeconds};
  }
  return {};
}

}  // namespace

double TimeFormat::seconds(double number) const {
  if (parts_of_year == 0 || !(std::fabs(number) < 1e4 * parts_of_year)) return origin + number * unit;
  const auto years = static_cast<int>(std::floor(number / parts_of_year));
  const auto part = static_cast<int>(number - years * parts_of_year);
  const bool weeks = parts_of_year > 12;
  const std::chrono::sys_days first = std::chrono::year(1960 + years) / (weeks ? 1 : 1 + part * 12 / parts_of_year) / 1;
  return kDaySeconds * static_cast<double>(first.time_since_epoch().count() + (weeks ? 7 * part : 0));
}

std::optional<TimeFormat> time_format_of(LabelledFile::Format file, std::string_view format) {
  std::string name;
  for (const unsigned char c : format) name.append(c == '-' ? 0 : 1, static_cast<char>(std::toupper(c)));
  if (file == LabelledFile::Format::kStata) return stata_time(name);
  return file == LabelledFile::Format::kSav || file == LabelledFile::Format::kPortable ? spss_time(name)
                                                                                       : sas_time(name);
}

}  // namespace sortal
