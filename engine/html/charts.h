// Charts as inline SVG, for a page of page.h. All text is escaped here.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/html/axis.h"

namespace sortal {

struct ChartPoint {
  double x = 0;
  double y = 0;
};

struct ChartLine {
  size_t series = 0;               // Picks the colour and the name. Several lines may share one.
  std::vector<ChartPoint> points;  // By rising x. Those that the scales cannot show are left out.
  bool faint = false;
};

struct LineChart {
  std::string title;
  std::string x_label;
  std::string y_label;
  AxisScale x_scale = AxisScale::kLinear;
  AxisScale y_scale = AxisScale::kLinear;
  bool steps = false;  // A value holds until the next point, and the last one to the chart's edge.
  bool y_from_zero = false;
  bool whole_x = false;  // The axis counts things, so it shows no tick between whole numbers.
  bool whole_y = false;
  std::vector<std::string> series_names;  // The legend; none if empty.
  std::vector<ChartLine> lines;
};
std::string line_chart(const LineChart& chart);

struct ChartBar {
  std::string name;
  double value = 0;  // Not negative.
  std::string value_text;
  size_t series = 0;
};
// Horizontal bars from zero. A bar of the value `full`, or else the longest, fills the width.
std::string bar_chart(std::string_view title, const std::vector<ChartBar>& bars, double full = 0);

struct ChartRange {
  std::string name;
  std::string value_text;
  std::string range_text;
  double low = 0;  // Either end may be infinite.
  double value = 0;
  double high = 0;
};
// A bar for each range on one axis, with a dot at its value. A bar that goes on past the axis ends in a point.
std::string range_chart(std::string_view title, std::string_view axis_label, const std::vector<ChartRange>& ranges);

}  // namespace sortal
