// The tables of a latent class analysis, with drawings of the intervals of coefficients and outcomes.
#include <fmt/core.h>

#include <cmath>

#include "engine/html/charts.h"
#include "engine/html/page.h"
#include "engine/output/findings_data.h"
#include "engine/output/findings_tables.h"
#include "engine/output/wording.h"
#include "engine/report/sections.h"

namespace sortal {
namespace {

constexpr size_t kMostIntervalsDrawn = 40;

void add_interval(std::vector<ChartRange>& ranges, std::string name, double estimate, double error) {
  if (!std::isfinite(estimate) || !std::isfinite(error)) return;
  const double low = estimate - kErrorsIn95 * error;
  const double high = estimate + kErrorsIn95 * error;
  ranges.push_back({std::move(name), rounded_number(estimate), rounded_number(low) + " to " + rounded_number(high), low,
                    estimate, high});
}

// A chart for each covariate, since each has its own unit.
std::string coefficient_charts(const Model& model, const Findings& findings) {
  std::string html;
  if (findings.coefficients.size() > kMostIntervalsDrawn) return html;
  for (const ColumnTest& covariate : findings.covariate_tests) {
    std::vector<ChartRange> ranges;
    for (const Coefficient& one : findings.coefficients) {
      if (one.column != covariate.column) continue;
      add_interval(ranges, "Class " + model.class_name(one.label) + (one.value ? ", " + printable(*one.value, 16) : ""),
                   one.coefficient, one.standard_error);
    }
    if (!ranges.empty()) html += range_chart(printable(covariate.column), "Coefficient, with 95% interval", ranges);
  }
  return html;
}

std::string outcome_charts(const Model& model, const Findings& findings) {
  std::string html;
  if (findings.outcomes.size() > kMostIntervalsDrawn) return html;
  std::vector<ChartRange> ranges;
  for (const ClassEstimate& one : findings.outcomes) {
    add_interval(ranges, "Class " + model.class_name(one.label), one.estimate, one.standard_error);
    if (one.label + 1 < model.classes() || ranges.empty()) continue;
    html += range_chart(printable(one.column.value_or("")) + (one.value ? "=" + printable(*one.value) : ""),
                        one.value ? "Share, with 95% interval" : "Mean, with 95% interval", std::exchange(ranges, {}));
  }
  return html;
}

}  // namespace

std::vector<ReportSection> findings_sections(const ReportSubject& subject) {
  constexpr size_t kMostClassesInReport = 20;
  constexpr size_t kMostLinesInReport = 400;
  const Findings& findings = subject.result.findings;
  std::vector<ReportSection> sections;
  for (const FindingsTable& table :
       findings_tables(subject.model, findings, kMostClassesInReport, kMostLinesInReport)) {
    std::string html = html_note(table.caption);
    if (!table.lines.empty())
      html += html_table(table.lines[0], {table.lines.begin() + 1, table.lines.end()}, table.name_columns);
    const std::string charts = table.title == "Covariates" ? coefficient_charts(subject.model, findings)
                               : table.title == "Outcomes" ? outcome_charts(subject.model, findings)
                                                           : "";
    if (!charts.empty()) html += "<div class=\"plots\">" + charts + "</div>\n";
    sections.push_back({table.title, std::move(html)});
  }
  return sections;
}

}  // namespace sortal
