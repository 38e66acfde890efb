// Each class's size, and what marks it out. Handfuls of odd rows follow the main classes.
#include <fmt/core.h>

#include <algorithm>

#include "engine/html/page.h"
#include "engine/html/svg.h"
#include "engine/output/classes_text.h"
#include "engine/output/wording.h"
#include "engine/report/sections.h"
#include "kernels/base/parallel.h"

namespace sortal {
namespace {

std::string mark_chips(const Model& model, size_t k, size_t most, ColumnUse use, bool figures) {
  std::string html;
  for (const Mark& mark : class_marks(model, k, most, use)) {
    html += "<span class=\"mark\">" + escape_html(figures ? mark_text(mark) : printable(mark.column->name)) + "</span>";
  }
  return html;
}

// The mean probability of the label, in the sample.
std::string certainty_text(const ClassSample& sample, size_t k) {
  const Block& block = sample.block(ColumnUse::kShapes);
  double mass = 0;
  double sum = 0;
  for (size_t row = 0; row < sample.labels.size(); ++row) {
    if (sample.labels[row] != k) continue;
    mass += block.weight(row);
    sum += block.weight(row) * sample.probability[row];
  }
  return mass > 0 ? percent(sum / mass) : "";
}

std::string class_row(const ReportSubject& subject, size_t place, bool quote_rows) {
  const Statistics& classes = subject.model.shaping.statistics;
  const size_t k = subject.by_mass[place];
  // The figures of one odd row are its cells.
  const bool figures = quote_rows || place < subject.classes.main.size() || classes.mass(k) > 1.5;
  std::string marks = mark_chips(subject.model, k, 4, ColumnUse::kShapes, figures);
  const std::string described = mark_chips(subject.model, k, 2, ColumnUse::kDescribed, figures);
  if (!described.empty()) marks += "<br><span class=\"note\">described:</span> " + described;
  const std::string colour = place < subject.coloured ? fmt::format(";background:{}", series_colour(place)) : "";
  return fmt::format(
      "<tr><td class=\"name\">{}</td><td>{}</td><td>{}</td><td><div class=\"size\"><i style=\"width:{:.1f}%{}\"></i>"
      "</div></td><td>{}</td><td class=\"name\">{}</td></tr>\n",
      escape_html(subject.name_at(place)), grouped(subject.result.labelled.mass(k)),
      percent(classes.mass(k) / subject.model.mass(), 1), 100 * classes.mass(k) / classes.mass(subject.by_mass[0]),
      colour, certainty_text(subject.result.sample, k), marks);
}

// Of the classes at these places.
std::string class_table(const ReportSubject& subject, size_t first, size_t end, bool quote_rows) {
  constexpr size_t kMostClassesInView = 16;
  std::string html = end - first > kMostClassesInView ? html_note("The largest come first. Scroll the list for more.") +
                                                            "<div class=\"scroll long\">"
                                                      : "<div class=\"scroll\">";
  html += fmt::format(
      "<table class=\"classes\">\n<tr><th class=\"name\">Class</th><th>Rows</th><th>Share</th><th></th>"
      "<th title=\"The mean probability that a row with this label belongs to the class\">Certainty</th>"
      "<th class=\"name\">{}</th></tr>\n",
      kMarksHeading);
  std::vector<std::string> rows(end - first);
  parallel_for(rows.size(), subject.result.options.threads,
               [&](size_t row, int /*worker*/) { rows[row] = class_row(subject, first + row, quote_rows); });
  for (const std::string& row : rows) html += row;
  return html + "</table></div>\n";
}

}  // namespace

std::string class_list_html(const ReportSubject& subject, bool quote_rows) {
  const Model& model = subject.model;
  const std::string makeup = makeup_sentence(subject.result, subject.classes);
  std::string html = makeup.empty() ? "" : html_element("p", makeup);
  if (model.classes() == 1) return html;
  const size_t shown = subject.tree.classes;
  const size_t main = subject.classes.main.size();
  html += class_table(subject, 0, std::min(main, shown), quote_rows);
  if (has_only_described(model) && !model.tutored()) html += html_note(kDescribedCaution);
  if (!subject.classes.odd.empty()) {
    html += html_element("h3", "Odd rows") +
            html_note(odd_rows_sentence(subject.result, subject.classes) +
                      " Such rows are often errors or special cases. In labels.csv they have classes of their own.");
    constexpr size_t kMostOddInView = 3;
    const std::string table = main < shown ? class_table(subject, main, shown, quote_rows) : "";
    html += shown > main + kMostOddInView ? "<details><summary>Show their classes</summary>" + table + "</details>\n"
                                          : table;
  }
  if (shown == model.classes()) return html;
  double rest = 0;
  for (const Label k : std::span(subject.by_mass).subspan(shown)) rest += model.shaping.statistics.mass(k);
  return html + html_note(fmt::format("This page shows the {} largest classes. The other {} hold {} of the rows, and "
                                      "summary.json has them all.",
                                      shown, grouped(model.classes() - shown), percent(rest / model.mass(), 1)));
}

}  // namespace sortal
