#include "engine/html/graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/html/graph_layout.h"
#include "engine/html/page.h"

namespace sortal {
namespace {

constexpr double kWidestLabel = 250;
constexpr double kColumnGap = 36;
constexpr double kRowGap = 10;
constexpr double kArrowLength = 7;

class GraphPainter {
 public:
  GraphPainter(const Graph& graph, GraphLayout layout) : graph_(graph), layout_(std::move(layout)) {
    std::vector<double> widest;
    for (size_t index = 0; index < graph.nodes.size(); ++index) {
      const GraphNode& node = graph.nodes[index];
      const double text = std::min(std::max(text_width(node.label), text_width(node.detail)), kWidestLabel);
      const size_t column = layout_.spots[index].column;
      widest.resize(std::max(widest.size(), column + 1));
      widest[column] = std::max(widest[column], widths_.emplace_back(text + 22));
      if (!node.detail.empty()) node_height_ = 38;
    }
    for (const double width : widest) lefts_.push_back(lefts_.back() + width + kColumnGap);
    for (const GraphLayout::Spot& spot : layout_.spots) {
      first_row_ = std::min(first_row_, spot.row);
      last_row_ = std::max(last_row_, spot.row);
    }
  }

  std::string paint(std::string_view title) const {
    if (graph_.nodes.empty()) return "";
    std::string svg;
    for (size_t arc = 0; arc < graph_.arcs.size(); ++arc) svg += arc_path(layout_.routes[arc], graph_.arcs[arc].dashed);
    for (size_t node = 0; node < graph_.nodes.size(); ++node) svg += node_group(node);
    const double width = lefts_.back() - kColumnGap + 2;
    // It may shrink a little to fit, and scrolls beyond that.
    return fmt::format(
        "<div class=\"scroll\"><svg class=\"graph\" viewBox=\"0 0 {0:.0f} {1:.0f}\" width=\"{0:.0f}\" "
        "style=\"min-width: {2:.0f}px\" role=\"img\" aria-label=\"{3}\">\n{4}</svg></div>\n",
        width, (last_row_ - first_row_ + 1) * (node_height_ + kRowGap), 0.8 * width, escape_html(title), svg);
  }

 private:
  double left_of_column(size_t spot) const { return lefts_[layout_.spots[spot].column]; }
  double right_of_column(size_t spot) const { return lefts_[layout_.spots[spot].column + 1] - kColumnGap; }
  double x_of(size_t spot) const { return (left_of_column(spot) + right_of_column(spot)) / 2; }
  double y_of(size_t spot) const { return (layout_.spots[spot].row - first_row_ + 0.5) * (node_height_ + kRowGap); }

  // Level through each column, and curved between them, so that it meets no node.
  std::string arc_path(const std::vector<size_t>& route, bool dashed) const {
    std::string path = fmt::format("M{:.1f} {:.1f}", x_of(route[0]) + widths_[route[0]] / 2, y_of(route[0]));
    for (size_t i = 1; i < route.size(); ++i) {
      const double from = right_of_column(route[i - 1]);
      const double to = left_of_column(route[i]) - kArrowLength;
      path += fmt::format("H{0:.1f}C{1:.1f} {2:.1f} {1:.1f} {3:.1f} {4:.1f} {3:.1f}", from, (from + to) / 2,
                          y_of(route[i - 1]), y_of(route[i]), to);
    }
    const double tip = x_of(route.back()) - widths_[route.back()] / 2;
    return fmt::format(R"(<path class="arc{}" d="{}H{:.1f}"/><path class="tip" d="M{:.1f} {:.1f}l-{} -3.5v7z"/>)",
                       dashed ? " dashed" : "", path, tip - kArrowLength, tip, y_of(route.back()), kArrowLength) +
           '\n';
  }

  std::string outline(NodeShape shape, double width) const {
    const auto box = [&](const char* kind, double inset, double radius) {
      return fmt::format(R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="{:.1f}"/>)", kind,
                         inset - width / 2, inset - node_height_ / 2, width - 2 * inset, node_height_ - 2 * inset,
                         radius);
    };
    const double round = node_height_ / 2;
    if (shape == NodeShape::kPlain) return "";
    if (shape == NodeShape::kBox) return box("box", 0, 1);
    if (shape == NodeShape::kRound) return box("round", 0, round);
    if (shape == NodeShape::kDoubleRound) return box("round", 0, round) + box("round", 3, round - 3);
    return fmt::format(R"(<path class="pointed" d="M{0:.1f} 0l9 -{1}h{2:.1f}l9 {1}l-9 {1}h-{2:.1f}z"/>)", -width / 2,
                       round, width - 18);
  }

  std::string node_group(size_t index) const {
    const GraphNode& node = graph_.nodes[index];
    std::string text = fmt::format(R"(<text class="ink" y="{}">{}</text>)", node.detail.empty() ? 4 : -3,
                                   escape_html(shortened(node.label, kWidestLabel)));
    if (!node.detail.empty())
      text += fmt::format(R"(<text y="12">{}</text>)", escape_html(shortened(node.detail, kWidestLabel)));
    return fmt::format("<g transform=\"translate({:.1f} {:.1f})\"><title>{}</title>{}{}</g>\n", x_of(index),
                       y_of(index), escape_html(node.tooltip.empty() ? node.label : node.tooltip),
                       outline(node.shape, widths_[index]), text);
  }

  const Graph& graph_;
  GraphLayout layout_;
  std::vector<double> widths_;    // Of each node.
  std::vector<double> lefts_{2};  // Of each column, and of one more.
  double node_height_ = 28;
  double first_row_ = HUGE_VAL;
  double last_row_ = -HUGE_VAL;
};

}  // namespace

std::string layered_graph(std::string_view title, const Graph& graph) {
  return GraphPainter(graph, layered_layout(graph)).paint(title);
}

std::string tree_graph(std::string_view title, const Graph& tree) {
  return GraphPainter(tree, tree_layout(tree)).paint(title);
}

}  // namespace sortal
