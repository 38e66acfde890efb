#include "engine/html/svg.h"

#include <fmt/core.h>

#include <array>

#include "engine/html/page.h"

namespace sortal {

std::string_view series_colour(size_t series) {
  // Six from the palette of Okabe and Ito, and six more.
  constexpr std::array<std::string_view, kSeriesColours> kColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                                     "#e69f00", "#56b4e9", "#8558d3", "#8fa517",
                                                                     "#d1204f", "#96633c", "#3fd0b9", "#e040e0"};
  return kColours[series % kColours.size()];
}

std::string svg_text(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor, escape_html(text));
}

std::string svg_figure(std::string_view title, double width, double height, std::string_view svg,
                       std::string_view footer_html) {
  return fmt::format(
      "<figure style=\"flex-basis:{1}px;max-width:{5:.0f}px\"><figcaption>{0}</figcaption>\n"
      "<svg viewBox=\"0 0 {1} {2}\" role=\"img\" aria-label=\"{0}\">\n{3}</svg>{4}</figure>\n",
      escape_html(title), width, height, svg, footer_html, 1.18 * width);
}

std::string short_tick_label(const Axis& axis, double tick) {
  const double step = axis.ticks()[1] - axis.ticks()[0];
  if (tick == 0 || (step >= 1e-3 && step < 1e4)) return axis.tick_label(tick);
  if (step < 1e-3 || step >= 1e8) return fmt::format("{:.4g}", tick);
  return step < 1e6 ? axis.tick_label(tick / 1e3) + "k" : axis.tick_label(tick / 1e6) + "M";
}

}  // namespace sortal
