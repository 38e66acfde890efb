#include "engine/html/charts.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/html/page.h"
#include "engine/html/svg.h"

namespace sortal {
namespace {

constexpr double kChartWidth = 540;
constexpr double kChartHeight = 320;
constexpr double kPlotLeft = 72;
constexpr double kPlotRight = kChartWidth - 22;
constexpr double kPlotTop = 12;
constexpr double kPlotBottom = kChartHeight - 46;

// Dashes tell series apart in print, and where one lies on another.
std::string stroke_of(size_t series) {
  constexpr std::array kDashes = {"none", "7 3", "2 3"};
  return fmt::format(R"(fill="none" stroke="{}" stroke-dasharray="{}")", series_colour(series),
                     kDashes[series % kDashes.size()]);
}

struct Plot {
  Axis x;
  Axis y;

  double left_of(double value) const { return kPlotLeft + x.position(value) * (kPlotRight - kPlotLeft); }
  double top_of(double value) const { return kPlotBottom - y.position(value) * (kPlotBottom - kPlotTop); }
};

std::vector<ChartLine> visible_lines(const LineChart& chart) {
  std::vector<ChartLine> lines = chart.lines;
  for (ChartLine& line : lines) {
    std::erase_if(line.points, [&](ChartPoint point) {
      return !Axis::can_show(chart.x_scale, point.x) || !Axis::can_show(chart.y_scale, point.y);
    });
  }
  std::erase_if(lines, [](const ChartLine& line) { return line.points.empty(); });
  std::stable_partition(lines.begin(), lines.end(), [](const ChartLine& line) { return line.faint; });
  return lines;
}

Plot plot_around(const LineChart& chart, const std::vector<ChartLine>& lines) {
  ChartPoint low = lines.empty() ? ChartPoint{1, 1} : lines[0].points[0];
  ChartPoint high = low;
  for (const ChartLine& line : lines) {
    for (const ChartPoint& point : line.points) {
      low = {std::min(low.x, point.x), std::min(low.y, point.y)};
      high = {std::max(high.x, point.x), std::max(high.y, point.y)};
    }
  }
  if (chart.y_from_zero && chart.y_scale == AxisScale::kLinear) low.y = std::min(low.y, 0.0);
  return {Axis(chart.x_scale, low.x, high.x), Axis(chart.y_scale, low.y, high.y)};
}

std::string plot_frame(const LineChart& chart, const Plot& plot) {
  std::string svg;
  for (const double tick : plot.x.ticks()) {
    if (chart.whole_x && std::abs(tick - std::round(tick)) > 1e-9) continue;
    svg += fmt::format(R"(<path class="rule" d="M{:.1f} {}V{}"/>)", plot.left_of(tick), kPlotTop, kPlotBottom);
    svg += svg_text(plot.left_of(tick), kPlotBottom + 18, "middle", plot.x.tick_label(tick));
  }
  for (const double tick : plot.y.ticks()) {
    if (chart.whole_y && std::abs(tick - std::round(tick)) > 1e-9) continue;
    svg += fmt::format(R"(<path class="rule" d="M{} {:.1f}H{}"/>)", kPlotLeft, plot.top_of(tick), kPlotRight);
    svg += svg_text(kPlotLeft - 6, plot.top_of(tick) + 4, "end", plot.y.tick_label(tick));
  }
  svg += svg_text((kPlotLeft + kPlotRight) / 2, kChartHeight - 8, "middle", chart.x_label);
  return svg + "<g transform=\"rotate(-90)\">" + svg_text(-(kPlotTop + kPlotBottom) / 2, 12, "middle", chart.y_label) +
         "</g>\n";
}

std::string line_path(const ChartLine& line, const Plot& plot, bool steps) {
  std::string path;
  for (const ChartPoint& point : line.points) {
    const bool step = steps && !path.empty();
    const char move = path.empty() ? 'M' : step ? 'H' : 'L';
    path += fmt::format("{}{:.1f}{}{:.1f}", move, plot.left_of(point.x), step ? 'V' : ' ', plot.top_of(point.y));
  }
  // With round caps, a path of no length shows a lone point as a dot.
  path += steps ? fmt::format("H{}", kPlotRight) : "h0";
  return fmt::format("<path d=\"{}\" {} stroke-linecap=\"round\" {}/>\n", path, stroke_of(line.series),
                     line.faint ? "opacity=\".25\"" : "stroke-width=\"2\"");
}

std::string legend(const std::vector<std::string>& names) {
  std::string html;
  for (size_t series = 0; series < names.size(); ++series) {
    html += fmt::format(R"(<span><svg width="26" height="10"><path d="M0 5H26" {} stroke-width="3"/></svg> {}</span>)",
                        stroke_of(series), escape_html(names[series]));
  }
  return html.empty() ? html : "<div class=\"legend\">" + html + "</div>";
}

// Covers the values and the ends, but for those so far out that they would squeeze the rest.
Axis axis_around(const std::vector<ChartRange>& ranges) {
  std::vector<double> distances;
  for (const ChartRange& range : ranges) {
    const double nearer = std::min(range.value - range.low, range.high - range.value);
    if (std::isfinite(nearer) && nearer > 0) distances.push_back(nearer);
  }
  std::sort(distances.begin(), distances.end());
  const double reach = std::max(distances.empty() ? 0 : 8 * distances[distances.size() / 2], 1.0);
  double low = ranges.empty() ? 0 : ranges[0].value;
  double high = low;
  for (const ChartRange& range : ranges) {
    for (const double end : {range.low, range.value, range.high}) {
      // An open side gets some room, to show that it is open.
      const double shown = std::abs(end - range.value) <= reach ? end : range.value + std::copysign(reach / 16, end);
      low = std::min(low, shown);
      high = std::max(high, shown);
    }
  }
  return {AxisScale::kLinear, low, high};
}

}  // namespace

std::string line_chart(const LineChart& chart) {
  const std::vector<ChartLine> lines = visible_lines(chart);
  const Plot plot = plot_around(chart, lines);
  std::string svg = plot_frame(chart, plot);
  for (const ChartLine& line : lines) svg += line_path(line, plot, chart.steps);
  return svg_figure(chart.title, kChartWidth, kChartHeight, svg, legend(chart.series_names));
}

std::string bar_chart(std::string_view title, const std::vector<ChartBar>& bars, double full) {
  constexpr double kRowHeight = 22;
  constexpr double kNameWidth = 160;
  constexpr double kBarWidth = kChartWidth - kNameWidth - 100;
  for (const ChartBar& bar : bars) full = std::max(full, bar.value);
  std::string svg;
  double top = 4;
  for (const ChartBar& bar : bars) {
    const double width = bar.value > 0 ? kBarWidth * bar.value / full : 0;
    svg += svg_text(kNameWidth - 8, top + 13, "end", bar.name);
    svg += fmt::format(R"(<rect x="{}" y="{}" width="{:.1f}" height="17" fill="{}"><title>{}</title></rect>)",
                       kNameWidth, top, width, series_colour(bar.series), escape_html(bar.name));
    svg += svg_text(kNameWidth + width + 6, top + 13, "start", bar.value_text);
    top += kRowHeight;
  }
  return svg_figure(title, kChartWidth, top, svg);
}

// A table, so that long names can wrap.
std::string range_chart(std::string_view title, std::string_view axis_label, const std::vector<ChartRange>& ranges) {
  constexpr double kWidth = 400;
  constexpr double kMargin = 24;
  const Axis axis = axis_around(ranges);
  const auto left_of = [&](double value) {
    return kMargin + std::clamp(axis.position(value), 0.0, 1.0) * (kWidth - 2 * kMargin);
  };
  const auto point = [&](double value) { return std::abs(axis.position(value) - 0.5) > 0.5 + 1e-9 ? 9 : 0; };
  const auto row = [&](const ChartRange& range, int height, const std::string& svg) {
    return fmt::format(
        "<tr><td class=\"name\">{}</td><td>{}</td><td class=\"name\">{}</td>"
        "<td><svg width=\"{}\" height=\"{}\">{}</svg></td></tr>\n",
        escape_html(range.name), escape_html(range.value_text), escape_html(range.range_text), kWidth, height, svg);
  };
  std::string grid;
  std::string labels = svg_text(kWidth / 2, 30, "middle", axis_label);
  for (const double tick : axis.ticks()) {
    grid += fmt::format(R"(<path class="rule" d="M{:.1f} 0v28"/>)", left_of(tick));
    labels += svg_text(left_of(tick), 14, "middle", short_tick_label(axis, tick));
  }
  std::string html = html_element("h3", title) + "<div class=\"scroll\"><table class=\"ranges\">\n";
  for (const ChartRange& range : ranges) {
    const double left = left_of(range.low);
    const std::string bar =
        fmt::format(R"(<path d="M{0:.1f} 9H{1:.1f}l{2} 5l-{2} 5H{0:.1f}l-{3} -5z" fill="{4}"/>)", left,
                    std::max(left_of(range.high), left + 1), point(range.high), point(range.low), series_colour(5));
    const std::string dot =
        fmt::format(R"(<circle cx="{:.1f}" cy="14" r="4" fill="{}"/>)", left_of(range.value), series_colour(1));
    html += row(range, 28, std::string(grid).append(bar).append(dot));
  }
  return html + row({}, 36, labels) + "</table></div>\n";
}

}  // namespace sortal
