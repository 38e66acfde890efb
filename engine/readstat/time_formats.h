// The display formats by which SPSS, Stata and SAS mark a number as a date or a time.
#pragma once

#include <optional>
#include <string_view>

#include "engine/table/labelled/labelled_file.h"

namespace sortal {

struct TimeFormat {
  LabelledColumn::Kind kind = LabelledColumn::Kind::kDate;
  double origin = 0;      // In seconds from the start of 1970.
  double unit = 1;        // In seconds.
  int parts_of_year = 0;  // If not 0, the number counts such parts from 1960, as Stata's months and weeks do.

  double seconds(double number) const;
};

// Nothing for a format of plain numbers.
std::optional<TimeFormat> time_format_of(LabelledFile::Format file, std::string_view format);

}  // namespace sortal
