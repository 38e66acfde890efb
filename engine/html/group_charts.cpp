#include "engine/html/group_charts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

#include "engine/html/page.h"
#include "engine/html/svg.h"

namespace sortal {
namespace {

constexpr std::string_view kNamelessColour = "#999999";

constexpr int kScatterWidth = 540;
constexpr int kScatterHeight = 440;
constexpr int kScatterMargin = 22;  // For the words along the left and the bottom.
constexpr int kLargestDot = 16;     // The radius. The frame leaves this much room.

struct PlacedDot {
  size_t group;
  int x;
  int y;
  double weight;
};

// Turns one coordinate into pixels. The range leaves out dots that lie far beyond nearly all the others.
class DotScale {
 public:
  DotScale(const std::vector<ScatterChart::Dot>& dots, double ScatterChart::Dot::*coordinate, int first, int last)
      : first_(first), last_(last) {
    std::vector<double> values(dots.size());
    for (size_t i = 0; i < dots.size(); ++i) values[i] = dots[i].*coordinate;
    const auto at_rank = [&](size_t rank) {
      std::nth_element(values.begin(), values.begin() + static_cast<ptrdiff_t>(rank), values.end());
      return values[rank];
    };
    const double low = at_rank(values.size() / 100);
    const double high = at_rank(values.size() - 1 - values.size() / 100);
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    const double reach = high > low ? (high - low) / 3 : INFINITY;
    low_ = std::max(*least, low - reach);
    high_ = std::min(*most, high + reach);
  }

  int operator()(double value) const {
    const double position = high_ > low_ ? std::clamp((value - low_) / (high_ - low_), 0.0, 1.0) : 0.5;
    return first_ + static_cast<int>(position * (last_ - first_));
  }

 private:
  int first_;
  int last_;
  double low_ = 0;
  double high_ = 0;
};

// By group, and then from left to right, with one dot for each place.
std::vector<PlacedDot> place_dots(const ScatterChart& chart) {
  if (chart.dots.empty()) return {};
  const DotScale x(chart.dots, &ScatterChart::Dot::x, kScatterMargin + kLargestDot, kScatterWidth - kLargestDot);
  const DotScale y(chart.dots, &ScatterChart::Dot::y, kScatterHeight - kScatterMargin - kLargestDot, kLargestDot);
  std::vector<PlacedDot> dots;
  dots.reserve(chart.dots.size());
  for (const ScatterChart::Dot& dot : chart.dots) {
    dots.push_back({std::min(dot.group, chart.names.size()), x(dot.x), y(dot.y), dot.weight});
  }
  const auto place = [](const PlacedDot& dot) { return (dot.group * kScatterWidth + dot.x) * kScatterHeight + dot.y; };
  std::stable_sort(dots.begin(), dots.end(),
                   [&](const PlacedDot& a, const PlacedDot& b) { return place(a) < place(b); });
  std::vector<PlacedDot> merged;
  for (const PlacedDot& dot : dots) {
    if (merged.empty() || place(merged.back()) != place(dot)) merged.push_back({dot.group, dot.x, dot.y, 0});
    merged.back().weight += dot.weight;
  }
  return merged;
}

// Most dots are of the least size, and a path with round caps draws those in few bytes.
std::string dots_svg(std::span<const PlacedDot> dots, std::string_view colour, double radius, double unit_weight) {
  std::string path;
  std::string circles;
  for (const PlacedDot& dot : dots) {
    if (dot.weight < 1.5 * unit_weight) {
      path.append("M").append(std::to_string(dot.x)).append(" ").append(std::to_string(dot.y)).append("h0");
    } else {
      circles += fmt::format(R"(<circle cx="{}" cy="{}" r="{:.1f}"/>)", dot.x, dot.y,
                             radius * std::sqrt(dot.weight / unit_weight));
    }
  }
  return fmt::format("<g class=\"dots\" color=\"{}\"><path stroke-width=\"{}\" d=\"{}\"/>{}</g>\n", colour, 2 * radius,
                     path, circles);
}

// At the group's median, or as little below it as clears the names in `taken`.
std::string name_svg(std::span<const PlacedDot> dots, const std::string& text, std::vector<ChartPoint>& taken) {
  std::vector<int> ys(dots.size());
  std::transform(dots.begin(), dots.end(), ys.begin(), [](const PlacedDot& dot) { return dot.y; });
  const auto middle = ys.begin() + static_cast<ptrdiff_t>(ys.size() / 2);
  std::nth_element(ys.begin(), middle, ys.end());
  const std::string name = shortened(text, 110);
  const double half = 0.7 * text_width(name);
  const size_t halfway = dots.size() / 2;
  ChartPoint at{std::clamp<double>(dots[halfway].x, kScatterMargin + half, kScatterWidth - half), *middle + 5.0};
  const auto covers = [&](ChartPoint other) {
    return std::abs(other.x - at.x) < 2 * half + 4 && std::abs(other.y - at.y) < 14;
  };
  while (at.y < kScatterHeight - kScatterMargin - 6 && std::any_of(taken.begin(), taken.end(), covers)) at.y += 3;
  taken.push_back(at);
  return svg_text(at.x, at.y, "middle", name);
}

std::string axis_words_svg(const ScatterChart::AxisWords& words, double first, double last, double y) {
  const double room = (last - first - text_width(words[1])) / 2 - 24;
  return (words[0].empty() ? "" : svg_text(first, y, "start", "← " + shortened(words[0], room))) +
         (words[1].empty() ? "" : svg_text((first + last) / 2, y, "middle", shortened(words[1], last - first))) +
         (words[2].empty() ? "" : svg_text(last, y, "end", shortened(words[2], room) + " →"));
}

}  // namespace

std::string group_legend(const std::vector<std::string>& names, std::string_view rest) {
  const auto entry = [](std::string_view colour, std::string_view text) {
    return fmt::format(R"(<span><i class="swatch" style="background:{}"></i>{}</span>)", colour, escape_html(text));
  };
  std::string html = "<div class=\"legend\">";
  for (size_t group = 0; group < names.size(); ++group) html += entry(series_colour(group), names[group]);
  return html + (rest.empty() ? "" : entry(kNamelessColour, rest)) + "</div>\n";
}

std::string scatter_chart(const ScatterChart& chart) {
  const std::vector<PlacedDot> dots = place_dots(chart);
  const double radius = dots.size() > 600 ? 2 : 3;
  double lightest = INFINITY;
  double heaviest = 0;
  for (const PlacedDot& dot : dots) {
    lightest = std::min(lightest, dot.weight);
    heaviest = std::max(heaviest, dot.weight);
  }
  // Where there are many dots, the large ones must be smaller, or they would hide the rest.
  const double largest = dots.size() > 600 ? kLargestDot / 2 : kLargestDot;
  const double unit_weight = std::max(lightest, heaviest * std::pow(radius / largest, 2));

  std::string groups;
  std::string names;
  std::vector<ChartPoint> taken;
  for (auto first = dots.begin(); first != dots.end();) {
    const size_t group = first->group;
    const std::span own(first,
                        std::find_if(first, dots.end(), [&](const PlacedDot& dot) { return dot.group != group; }));
    first += std::ssize(own);
    if (group == chart.names.size()) {
      groups.insert(0, dots_svg(own, kNamelessColour, radius, unit_weight));
      continue;
    }
    groups += dots_svg(own, series_colour(group), radius, unit_weight);
    if (chart.names.size() > 1) names += name_svg(own, chart.names[group], taken);
  }
  constexpr int kBottom = kScatterHeight - kScatterMargin;
  const std::string svg = fmt::format(
      R"svg(<path class="rule" fill="none" d="M{} .5H{}V{}H{}z"/>{}<g class="names">{}</g>{}<g transform="rotate(-90)">{}</g>)svg",
      kScatterMargin, kScatterWidth - 0.5, kBottom, kScatterMargin, groups, names,
      axis_words_svg(chart.x_words, kScatterMargin, kScatterWidth, kScatterHeight - 6),
      axis_words_svg(chart.y_words, -kBottom, 0, 14));
  return svg_figure(chart.title, kScatterWidth, kScatterHeight, svg);
}

std::string profile_chart(const ProfileChart& chart) {
  constexpr double kTop = 10;
  constexpr double kBottom = 250;
  constexpr double kNameRoom = 240;
  constexpr double kSlant = 0.71;  // The sine and cosine of the items' names.
  double low = chart.low;
  double high = chart.high;
  for (const std::vector<double>& line : chart.lines) {
    for (const double figure : line) std::tie(low, high) = std::pair(std::fmin(low, figure), std::fmax(high, figure));
  }
  const Axis axis(AxisScale::kLinear, low, high);
  const auto top_of = [&](double figure) {
    const double position = chart.levels.empty() ? axis.position(figure) : figure / (chart.levels.size() - 1.0);
    return kBottom - position * (kBottom - kTop);
  };
  const double step = std::min(70.0, 980.0 / chart.items.size());
  double left = 60;
  double longest = 0;
  for (const std::string& level : chart.levels) left = std::max(left, std::min(text_width(level), 110.0) + 28);
  for (size_t item = 0; item < chart.items.size(); ++item) {
    const double width = std::min(text_width(chart.items[item]), kNameRoom);
    left = std::max(left, kSlant * width + 8 - step * (item + 0.5));
    longest = std::max(longest, width);
  }
  const double right = std::ceil(left + step * chart.items.size());
  const auto left_of = [&](size_t item) { return left + step * (item + 0.5); };

  std::string svg =
      "<g transform=\"rotate(-90)\">" + svg_text(-(kTop + kBottom) / 2, 12, "middle", chart.y_label) + "</g>";
  const auto rule = [&](double figure, const std::string& text) {
    svg += fmt::format(R"(<path class="rule" d="M{:.0f} {:.1f}H{}"/>)", left, top_of(figure), right);
    svg += svg_text(left - 6, top_of(figure) + 4, "end", text);
  };
  for (size_t level = 0; level < chart.levels.size(); ++level) rule(level, shortened(chart.levels[level], 110));
  for (size_t i = 0; chart.levels.empty() && i < axis.ticks().size(); ++i) {
    rule(axis.ticks()[i], axis.tick_label(axis.ticks()[i]));
  }
  for (size_t item = 0; item < chart.items.size(); ++item) {
    svg += fmt::format(
        R"svg(<path class="rule" d="M{0:.0f} {1}V{2}"/><g transform="translate({0:.0f} {3})rotate(-45)">{4}</g>)svg",
        left_of(item), kTop, kBottom + 4, kBottom + 12, svg_text(0, 4, "end", shortened(chart.items[item], kNameRoom)));
  }
  // The first group is drawn last, on top.
  for (size_t group = chart.lines.size(); group-- > 0;) {
    std::string line;
    std::string points;
    // Lines with the same figures would hide each other.
    const double aside = (group - (chart.lines.size() - 1.0) / 2) * std::min(3.0, step / 24);
    for (size_t item = 0; item < chart.items.size(); ++item) {
      if (std::isnan(chart.lines[group][item])) continue;
      const std::string point = fmt::format("{:.1f} {:.1f}", left_of(item) + aside, top_of(chart.lines[group][item]));
      line += (item > 0 && !std::isnan(chart.lines[group][item - 1]) ? "L" : "M") + point;
      points += "M" + point + "h0";
    }
    svg += fmt::format("<g class=\"profile\" stroke=\"{}\"><path d=\"{}\"/><path stroke-width=\"7\" d=\"{}\"/></g>\n",
                       series_colour(group), line, points);
  }
  return svg_figure(chart.title, right + 4, std::ceil(kBottom + 26 + kSlant * longest), svg);
}

std::string distribution_chart(const DistributionChart& chart) {
  constexpr double kWidth = 350;
  constexpr double kRight = kWidth - 24;
  const double row = chart.groups.size() == 1 ? 80 : chart.groups.size() <= 6 ? 32 : 25;
  const double bottom = row * chart.groups.size() + 4;
  double left = 24;
  for (const auto& group : chart.groups) left = std::max(left, std::min(text_width(group.name), 80.0) + 10);
  const auto left_of = [&](double value) {
    return std::lround(left + std::clamp(chart.axis.position(value), 0.0, 1.0) * (kRight - left));
  };
  std::string svg;
  double free_from = 0;
  for (const double tick : chart.axis.ticks()) {
    svg += fmt::format(R"(<path class="rule" d="M{} 0V{}"/>)", left_of(tick), bottom);
    const std::string text = short_tick_label(chart.axis, tick);
    const double half = text_width(text) / 2;
    if (left_of(tick) - half < free_from || left_of(tick) + half > kWidth) continue;
    svg += svg_text(left_of(tick), bottom + 14, "middle", text);
    free_from = left_of(tick) + half + 6;
  }
  std::vector<std::string> edges;
  edges.reserve(chart.edges.size());
  for (const double edge : chart.edges) edges.push_back(std::to_string(left_of(edge)));
  for (size_t place = 0; place < chart.groups.size(); ++place) {
    const DistributionChart::Group& group = chart.groups[place];
    const auto base = std::lround(row * (place + 1.0) - 3);
    svg += svg_text(left - 6, base - 2.0, "end", shortened(group.name, 80));
    if (group.bins.empty()) continue;
    const double tallest = *std::max_element(group.bins.begin(), group.bins.end());
    std::string outline;
    for (size_t bin = 0; tallest > 0 && bin < group.bins.size(); ++bin) {
      const auto height = static_cast<int>(std::ceil((row - 7) * group.bins[bin] / tallest));
      outline.append("V").append(std::to_string(base - height)).append("H").append(edges[bin + 1]);
    }
    svg += fmt::format(
        "<g fill=\"{0}\"><path opacity=\".45\" d=\"M{1} {2}{3}V{2}z\"/><path d=\"M{4} {2}v3H{5}v-3z\"/>"
        "<circle cx=\"{6}\" cy=\"{2}.9\" r=\"3.5\"/></g>\n",
        series_colour(place), edges[0], base, outline, left_of(group.quartiles[0]), left_of(group.quartiles[2]),
        left_of(group.quartiles[1]));
  }
  return svg_figure(chart.title, kWidth, bottom + 20, svg);
}

}  // namespace sortal
