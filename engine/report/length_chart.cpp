// The parts of the message, and its length against the number of classes.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/html/charts.h"
#include "engine/html/page.h"
#include "engine/output/wording.h"
#include "engine/report/sections.h"

namespace sortal {
namespace {

std::string length_against_classes(const ReportSubject& subject) {
  const Model& model = subject.model;
  LineChart chart;
  chart.title = "Length against the number of classes, along the tree";
  chart.x_label = "Classes";
  chart.y_label = "Bits a row";
  chart.whole_x = true;
  std::vector<ChartPoint>& points = chart.lines.emplace_back().points;
  for (const CutLength& cut : cut_lengths(subject.tree, model.shaping.background,
                                          subject.result.labelled.select(subject.by_mass), model.message.all_columns)) {
    points.push_back({static_cast<double>(cut.classes), to_bits(cut.nats) / model.mass()});
  }
  std::reverse(points.begin(), points.end());
  const bool independent = !model.mixtures()[0].structure.has_joint() && !model.is_joined();
  const bool mixture = model.message.objective == Objective::kMixture;
  if (mixture || !independent) {
    const double bits = to_bits(subject.result.search.length.total()) / model.mass();
    chart.series_names = {independent ? "each row in one class" : "each row in one class, columns independent",
                          mixture ? "the mixture that was found" : "the partition that was found"};
    chart.lines.push_back({1, {{points.front().x, bits}, {static_cast<double>(model.classes()), bits}}});
  }
  return line_chart(chart);
}

}  // namespace

std::string lengths_html(const ReportSubject& subject) {
  const PartitionScore& score = subject.result.score;
  std::vector<TextRow> lines;
  const auto add = [&](const char* name, double nats) { lines.push_back({name, grouped(to_bits(nats), 1)}); };
  const bool joined = subject.model.is_joined();
  add(joined ? "The number of parts" : "The number of classes", score.length.classes);
  add(joined ? "Each row's part" : "Each row's class", score.length.assignments);
  add("Each column's role", score.length.roles);
  add("The cells", score.length.data);
  add("In all, for these labels", score.length.total());
  if (subject.model.message.objective == Objective::kMixture) {
    add(joined ? "The mixture, with rows shared between parts" : "The mixture, with rows shared between classes",
        subject.result.mixture_nats);
  }
  add(joined ? "One part" : "One class", score.one_class_nats);
  const double saved = to_bits(subject.result.nats_saved());
  std::string note = "Sortal looks for the shortest message that describes the table.";
  if (subject.model.part_count() > 1) {
    note += fmt::format(" With these {} it is {} bits {} than with one.", joined ? "parts" : "classes",
                        grouped(std::abs(saved)), saved >= 0 ? "shorter" : "longer");
  }
  return html_note(note) + "<div class=\"grid\">" +
         (subject.tree.merges.empty() ? "" : length_against_classes(subject)) + html_table({"Message", "Bits"}, lines) +
         "</div>\n";
}

}  // namespace sortal
