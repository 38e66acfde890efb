#include <catch2/catch.hpp>
#include <cmath>

#include "engine/html/charts.h"
#include "engine/html/graph_layout.h"
#include "engine/html/group_charts.h"
#include "engine/html/page.h"
#include "kernels/base/random.h"

namespace sortal {

using Catch::Contains;

TEST_CASE("text stays text in every part of a page") {
  const std::string text = "<b a=\"1\" c='2'>&é";
  const std::string escaped = "&lt;b a=&quot;1&quot; c=&#39;2&#39;&gt;&amp;é";
  CHECK(escape_html(text) == escaped);
  LineChart chart;
  chart.title = chart.x_label = chart.y_label = text;
  chart.series_names = {text};
  const Graph graph{{{text, text, text, NodeShape::kBox}}, {}};
  for (const std::string& html :
       {html_element("p", text), html_table({text}, {{text}}), html_page(text, ""), line_chart(chart),
        bar_chart(text, {{text, 1, text}}), html_note(text), range_chart(text, text, {{text, text, text, 0, 1, 2}}),
        layered_graph(text, graph), tree_graph(text, graph), group_legend({text}, text),
        scatter_chart({text, {text, text, text}, {text, text, text}, {text, text}, {{0, 0, 1, 0}, {1, 1, 1, 1}}}),
        profile_chart({text, text, {text, text}, {{0, 1}}, {text, text}}),
        distribution_chart({text, Axis(AxisScale::kLinear, 0, 1), {0, 1}, {{text, {1}, {0, 0, 1}}}})}) {
    CHECK_THAT(html, Contains(escaped) && !Contains("<b "));
  }
}

TEST_CASE("an axis ends on round numbers") {
  CHECK(Axis(AxisScale::kLinear, 3, 97).ticks() == std::vector<double>{0, 20, 40, 60, 80, 100});
  CHECK(Axis(AxisScale::kLog, 3, 970).ticks() == std::vector<double>{1, 10, 100, 1000});
  CHECK(Axis(AxisScale::kLogFromZero, 0, 970).ticks() == std::vector<double>{0, 10, 100, 1000});
  CHECK(Axis(AxisScale::kLog, 1, 100).position(10) == Approx(0.5));
  CHECK(Axis(AxisScale::kLinear, 0, 0.5).tick_label(3 * 0.1) == "0.3");
  CHECK(Axis(AxisScale::kLog, 1, 1e9).tick_label(1e8) == "1e8");
}

TEST_CASE("an axis covers any range with a few ticks") {
  const auto scale = GENERATE(AxisScale::kLinear, AxisScale::kLog, AxisScale::kLogFromZero);
  for (const double low : {1e-9, 0.3, 1.0, 10.0, 112722.2, 3e15}) {
    for (const double factor : {1.0, 1 + 1e-14, 1 + 1e-6, 2.0, 1e12}) {
      CAPTURE(low, factor);
      const Axis axis(scale, low, low * factor);
      CHECK((axis.ticks().size() >= 2 && axis.ticks().size() <= 9));
      CHECK(axis.position(low) >= -1e-6);
      CHECK(axis.position(low * factor) <= 1 + 1e-6);
    }
  }
}

TEST_CASE("a line leaves out the points that its scales cannot show") {
  LineChart chart;
  chart.x_scale = AxisScale::kLog;
  chart.steps = true;
  chart.lines = {{0, {{0, 5}, {1, 1}, {5, NAN}, {10, 0}}}};
  CHECK_THAT(line_chart(chart), Contains("d=\"M72.0 12.0H518.0V274.0H518\""));
}

TEST_CASE("a long label is cut between characters") {
  CHECK(shortened("short", 100) == "short");
  CHECK(shortened("日本語の名前", 51) == "日本語…");
}

TEST_CASE("a range that has no end runs to the edge, in a point") {
  const std::string chart = range_chart("", "", {{"a", "", "", 0, 0.5, 1}, {"b", "", "", 0.5, 0.75, HUGE_VAL}});
  CHECK_THAT(chart, Contains("l9 5l-9 5") && Contains("l0 5l-0 5") && !Contains("inf") && !Contains("nan"));
}

TEST_CASE("arcs go a column at a time, and nothing lies on a node") {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Graph graph;
    graph.nodes.resize(15);
    for (size_t to = 0; to < graph.nodes.size(); ++to) {
      for (size_t from = 0; from < to; ++from) {
        if (random.below(5) == 0) graph.arcs.push_back({from, to, false});
      }
    }
    const GraphLayout layout = layered_layout(graph);
    for (const std::vector<size_t>& route : layout.routes) {
      for (size_t i = 1; i < route.size(); ++i)
        REQUIRE(layout.spots[route[i]].column == layout.spots[route[i - 1]].column + 1);
    }
    for (size_t node = 0; node < graph.nodes.size(); ++node) {
      for (size_t other = node + 1; other < layout.spots.size(); ++other) {
        if (layout.spots[other].column != layout.spots[node].column) continue;
        REQUIRE(std::abs(layout.spots[other].row - layout.spots[node].row) > (other < graph.nodes.size() ? 0.99 : 0.5));
      }
    }
  }
}

TEST_CASE("bars are in proportion") {
  CHECK_THAT(bar_chart("", {{"a", 4, ""}, {"b", 1, ""}, {"c", 0, ""}}),
             Contains("width=\"280.0\"") && Contains("width=\"70.0\"") && Contains("width=\"0.0\""));
}

}  // namespace sortal
