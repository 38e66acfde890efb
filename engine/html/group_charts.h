// Charts that compare groups, as inline SVG for a page of page.h. All text is escaped here. A group's place in a
// chart's list picks its colour.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/html/charts.h"

namespace sortal {

// A dot of each colour, with its name. If `rest` is not empty, it names grey.
std::string group_legend(const std::vector<std::string>& names, std::string_view rest = {});

struct ScatterChart {
  struct Dot {
    double x = 0;
    double y = 0;
    double weight = 1;
    size_t group = 0;  // Grey if it has no name.
  };
  // What lies towards the low end of an axis, what the axis is, and what lies towards the high end.
  using AxisWords = std::array<std::string, 3>;

  std::string title;
  AxisWords x_words;
  AxisWords y_words;
  std::vector<std::string> names;
  std::vector<Dot> dots;
};
// The axes have no numbers. A group's dots in one place make a larger dot, and far dots are drawn at the edge.
std::string scatter_chart(const ScatterChart& chart);

struct ProfileChart {
  std::string title;
  std::string y_label;
  std::vector<std::string> items;
  std::vector<std::vector<double>> lines;  // For each group, a figure for each item; NaN leaves a gap.
  std::vector<std::string> levels;         // The names of the figures 0, 1, ... Without them the axis has numbers.
  double low = 0;                          // The axis covers at least this range.
  double high = 0;
};
std::string profile_chart(const ProfileChart& chart);

struct DistributionChart {
  struct Group {
    std::string name;
    std::vector<double> bins;         // Weights between the edges. If there are none, nothing is drawn.
    std::array<double, 3> quartiles;  // The middle one is the median.
  };

  std::string title;
  Axis axis;
  std::vector<double> edges;
  std::vector<Group> groups;
};
// A histogram for each group, one above the other, over a bar from quartile to quartile with a dot at the median.
std::string distribution_chart(const DistributionChart& chart);

}  // namespace sortal
