// What all charts are drawn with. Arguments named `text` or `title` are escaped here.
#pragma once

#include <string>
#include <string_view>

#include "engine/html/axis.h"

namespace sortal {

inline constexpr size_t kSeriesColours = 12;  // After these, they repeat.

// Colours that show on light and dark paper. Readers with colour blindness can tell the first six apart.
std::string_view series_colour(size_t series);

std::string svg_text(double x, double y, std::string_view anchor, std::string_view text);
std::string svg_figure(std::string_view title, double width, double height, std::string_view svg,
                       std::string_view footer_html = {});

// For a crowded axis: such as 20k for 20000.
std::string short_tick_label(const Axis& axis, double tick);

}  // namespace sortal
