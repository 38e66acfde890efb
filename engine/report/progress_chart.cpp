// How the search went.
#include <fmt/core.h>

#include "engine/html/charts.h"
#include "engine/html/page.h"
#include "engine/output/summary_text.h"
#include "engine/output/wording.h"
#include "engine/report/sections.h"

namespace sortal {

std::string progress_html(const ReportSubject& subject) {
  constexpr size_t kMostPoints = 200;
  const SearchResult& search = subject.result.search;
  if (search.trace.empty()) return "";
  LineChart lengths;
  lengths.x_label = "Seconds";
  lengths.steps = true;
  lengths.lines.emplace_back();
  LineChart classes = lengths;
  lengths.title = "The shortest message so far";
  lengths.y_label = "Bits a row";
  classes.title = subject.model.is_joined() ? "Its parts" : "Its classes";
  classes.y_label = subject.model.is_joined() ? "Parts" : "Classes";
  classes.y_from_zero = classes.whole_y = true;

  const double row_mass = subject.model.mass() / static_cast<double>(subject.data.total_rows);
  const size_t stride = search.trace.size() / kMostPoints + 1;
  for (size_t i = (search.trace.size() - 1) % stride; i < search.trace.size(); i += stride) {
    const TracePoint& point = search.trace[i];
    lengths.lines[0].points.push_back(
        {point.seconds, to_bits(point.nats) / static_cast<double>(point.rows) / row_mass});
    classes.lines[0].points.push_back({point.seconds, static_cast<double>(point.classes)});
  }
  std::string note = stop_sentence(subject.result) + " " + restarts_sentence(search);
  if (search.trace.front().rows < subject.data.total_rows) {
    note += fmt::format("It began on a sample of {}, and ended on all.", counted(search.trace.front().rows, "row"));
  }
  return html_note(note) + "<div class=\"grid\">" + line_chart(lengths) + line_chart(classes) + "</div>\n";
}

}  // namespace sortal
