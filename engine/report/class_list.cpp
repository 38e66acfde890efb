// Each class's size, and what marks it out.
#include <fmt/core.h>

#include "engine/html/page.h"
#include "engine/model/marks.h"
#include "engine/output/summary_text.h"
#include "engine/output/wording.h"
#include "engine/report/sections.h"

namespace sortal {
namespace {

std::string mark_chips(const Model& model, size_t k, size_t most, ColumnUse use) {
  std::string html;
  for (const Mark& mark : class_marks(model, k, most, use)) {
    html += "<span class=\"mark\">" + escape_html(mark_text(mark)) + "</span>";
  }
  return html;
}

std::string class_row(const ReportSubject& subject, size_t place) {
  const Statistics& classes = subject.model.shaping.statistics;
  const size_t k = subject.by_mass[place];
  std::string marks = mark_chips(subject.model, k, 4, ColumnUse::kShapes);
  const std::string described = mark_chips(subject.model, k, 2, ColumnUse::kDescribed);
  if (!described.empty()) marks += "<br><span class=\"note\">described:</span> " + described;
  return fmt::format(
      "<tr><td class=\"name\">{}</td><td>{}</td><td>{}</td><td><div class=\"size\"><i style=\"width:{:.1f}%\"></i>"
      "</div></td><td class=\"name\">{}</td></tr>\n",
      escape_html(subject.name_at(place)), grouped(subject.result.labelled.mass(k)),
      percent(classes.mass(k) / subject.model.mass(), 1), 100 * classes.mass(k) / classes.mass(subject.by_mass[0]),
      marks);
}

}  // namespace

std::string class_list_html(const ReportSubject& subject) {
  const Model& model = subject.model;
  if (model.classes() == 1) {
    const SearchOptions& options = subject.result.options;
    const bool free = options.classes == 0 && options.max_classes > 1;
    return html_element("p", free ? "No division of the rows was found that shortens the message."
                                  : "All rows are in one class, as was asked.");
  }
  constexpr size_t kMostClassesInView = 30;
  std::string html =
      model.classes() > kMostClassesInView
          ? report_note("The largest come first. Scroll the list for more.") + "<div class=\"scroll long\">"
          : "<div class=\"scroll\">";
  html +=
      "<table class=\"classes\">\n<tr><th class=\"name\">Class</th><th>Rows</th><th>Share</th>"
      "<th></th><th class=\"name\">What marks it out (and the same figure for all rows)</th></tr>\n";
  double rest = model.mass();
  for (size_t place = 0; place < subject.tree.classes; ++place) {
    html += class_row(subject, place);
    rest -= model.shaping.statistics.mass(subject.by_mass[place]);
  }
  html += "</table></div>\n";
  if (subject.tree.classes == model.classes()) return html;
  return html + report_note(fmt::format("This page shows the {} largest classes. The other {} hold {} of the rows, and "
                                        "summary.json has them all.",
                                        subject.tree.classes, grouped(model.classes() - subject.tree.classes),
                                        percent(rest / model.mass(), 1)));
}

}  // namespace sortal
