#include "engine/report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>

#include "engine/html/page.h"
#include "engine/model/names.h"
#include "engine/output/classes_text.h"
#include "engine/output/summary_text.h"
#include "engine/output/wording.h"
#include "engine/report/sections.h"
#include "engine/system/version.h"
#include "engine/table/unicode.h"
#include "kernels/base/parallel.h"

namespace sortal {
namespace {

// In the heat map, u1 to u5 are ever further above the whole table, and d1 to d5 below it.
constexpr std::string_view kReportStyle = R"(
h1 { margin-bottom: .5rem; }
a { color: inherit; }
nav a { margin-right: 1rem; color: var(--quiet); display: inline-block; }
summary { cursor: pointer; margin: .5rem 0; }
.plots { display: flex; flex-wrap: wrap; gap: 1rem 2rem; }
.small { grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)); }
.legend { margin-bottom: .5rem; }
.long, details .scroll { max-height: 44rem; overflow: auto; }
.scroll tr:first-child th { position: sticky; top: 0; background: var(--paper); z-index: 1; }
.classes td { vertical-align: top; white-space: nowrap; }
.classes td:last-child { white-space: normal; }
.size { width: 6rem; height: 1rem; margin-top: .2rem; }
.size i { display: block; height: 100%; min-width: 3px; background: #999; }
.mark { display: inline-block; margin: 0 .3rem .2rem 0; padding: 0 .4rem; border-radius: 4px; background: #8882;
        font-size: 13px; }
.map { display: flex; flex-wrap: wrap; align-items: flex-start; gap: 1rem 3rem; }
.map table { font-size: 12px; }
.map th, .map td { border: 0; padding: 1px .5rem; text-align: center; white-space: nowrap; min-width: 1.4rem; }
.map tr th:first-child { position: sticky; left: 0; z-index: 2; background: var(--paper); text-align: right;
                         font-weight: 400; color: var(--ink); }
.map .first > * { border-top: 3px solid var(--paper); }
.map .all { color: var(--quiet); }
.dense td:not(.all), .dense .class { padding: 0; min-width: 11px; }
.dense .class span { writing-mode: vertical-rl; transform: rotate(180deg); font-size: 10px; line-height: 11px; }
.u1 { background: #d55e0022; } .u2 { background: #d55e0048; } .u3 { background: #d55e0070; }
.u4 { background: #d55e009c; } .u5 { background: #d55e00c8; }
.d1 { background: #1f86c822; } .d2 { background: #1f86c848; } .d3 { background: #1f86c870; }
.d4 { background: #1f86c89c; } .d5 { background: #1f86c8c8; }
.tree path { fill: none; stroke: #0072b2; stroke-width: 1.5; }
.tree .leaf { fill: var(--ink); }
.tree .cost { font-size: 10px; paint-order: stroke; stroke: var(--paper); stroke-width: 3; }
@media print { .long { max-height: none; } * { print-color-adjust: exact; } }
)";

// Without its folder, which is nobody else's business.
std::string source_name(const std::vector<std::string>& files) {
  if (files.empty() || files[0] == "-" || files[0].starts_with("/dev/")) return "";
  std::string name = std::filesystem::path(files[0]).filename().string();
  for (size_t valid = 0; (valid = valid_utf8_length(name)) < name.size();) name[valid] = '?';
  return printable(name, 80) + (files.size() > 1 ? " and " + counted(files.size() - 1, "more file") : "");
}

std::string report_title(const ReportSubject& subject, const std::string& source) {
  std::string title = counted(subject.classes.main.size(), "class", "classes");
  if (!subject.classes.odd.empty()) title += " and " + counted(odd_rows(subject.result, subject.classes), "odd row");
  return source.empty() ? title : title + " in " + source;
}

std::string table_size_html(const ReportSubject& subject) {
  const Dataset& data = subject.data;
  std::string text =
      fmt::format("{} and {}.", counted(data.total_rows, "row"), counted(column_count(data.columns), "column"));
  for (const ColumnInfo* column : columns_used_as(data.columns, ColumnUse::kWeights)) {
    text += fmt::format(" Rows are weighted by {}.", printable(column->name));
  }
  if (subject.result.search.stop == StopReason::kInterrupted) text += " " + stop_sentence(subject.result);
  return html_element("p", text);
}

std::string table_notes_html(const std::vector<std::string>& notes) {
  constexpr size_t kMostNotes = 20;
  std::string html;
  for (size_t i = 0; i < std::min(notes.size(), kMostNotes); ++i) html += html_element("li", printable(notes[i], 500));
  if (notes.size() > kMostNotes) html += html_element("li", "summary.json has the other notes.");
  return html.empty() ? html : "<ul>" + html + "</ul>\n";
}

std::string report_footer(const SearchOptions& options) {
  if (options.likelihood)
    return html_note(fmt::format("Made by Sortal {}, by maximum likelihood, with seed {}.", version(), options.seed));
  return html_note(fmt::format("Made by Sortal {}, with the {} objective, {} effort and seed {}.", version(),
                               name_of(options.message.objective), name_of(options.effort), options.seed));
}

}  // namespace

std::string report_html(const Dataset& data, const FitResult& result, const ReportRequest& request) {
  const ReportSubject subject(data, result);
  const std::pair<const char*, std::function<std::string()>> makers[] = {
      {"Classes", [&] { return class_list_html(subject, request.quote_rows); }},
      {"Map", [&] { return row_map_html(subject); }},
      {"Profiles", [&] { return profile_plots_html(subject) + heat_map_html(subject); }},
      {"Distributions", [&] { return distributions_html(subject); }},
      {"Columns", [&] { return column_list_html(subject); }},
      {"Rows to look at", [&] { return notable_rows_html(subject, request.quote_rows); }},
      {"Notes on the table", [&] { return table_notes_html(data.notes); }},
      {"Tree", [&] { return tree_html(subject); }},
      {"Dependencies", [&] { return dependency_list_html(subject); }},
      {"Message length", [&] { return lengths_html(subject); }},
      {"Search", [&] { return progress_html(subject); }}};
  std::vector<ReportSection> sections(std::size(makers));
  parallel_for(sections.size(), result.options.threads, [&](size_t i, int /*worker*/) {
    sections[i] = {makers[i].first, makers[i].second()};
  });
  const auto insert_before = [&](std::string_view title, const std::vector<ReportSection>& more) {
    sections.insert(std::ranges::find(sections, title, &ReportSection::title), more.begin(), more.end());
  };
  insert_before("Distributions", findings_sections(subject));
  insert_before("Rows to look at", request.more);
  std::erase_if(sections, [](const ReportSection& section) { return section.html.empty(); });

  const std::string title = report_title(subject, source_name(request.files));
  std::string body = html_element("h1", title) + table_size_html(subject) + "<nav>";
  for (size_t i = 0; i < sections.size(); ++i) {
    body += fmt::format("<a href=\"#s{}\">{}</a>", i + 1, escape_html(sections[i].title));
  }
  body += "</nav>\n";
  for (size_t i = 0; i < sections.size(); ++i) {
    body += fmt::format("<section id=\"s{}\">{}{}</section>\n", i + 1, html_element("h2", sections[i].title),
                        sections[i].html);
  }
  return html_page("Sortal: " + title, body + report_footer(result.options), kReportStyle);
}

}  // namespace sortal
