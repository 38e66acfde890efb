// The columns, ranked by the bits that knowing the class saves in each.
#include <fmt/core.h>

#include <algorithm>

#include "engine/html/charts.h"
#include "engine/html/page.h"
#include "engine/output/wording.h"
#include "engine/report/sections.h"

namespace sortal {
namespace {

constexpr size_t kMostColumnBars = 20;
constexpr size_t kMostColumnsListed = 200;

std::string savings_chart(const ReportSubject& subject) {
  if (subject.model.part_count() == 1) return "";
  std::vector<ChartBar> bars;
  for (const ColumnInfo* column : std::span(subject.ranking).first(std::min(subject.by_class, kMostColumnBars))) {
    const double bits = to_bits(subject.nats_saved[column->number]);
    bars.push_back({printable(column->name, 20), std::max(bits, 0.0), grouped(bits)});
  }
  if (bars.empty()) return html_note("No column depends on the class.");
  const std::string which = bars.size() < subject.by_class ? fmt::format(", in the first {}", bars.size()) : "";
  const bool parts = subject.model.is_joined();
  return html_note(fmt::format("{} of {} columns depend on the {}. The longest bars are the columns that tell most.",
                               grouped(subject.by_class), grouped(subject.ranking.size()), parts ? "part" : "class")) +
         bar_chart(fmt::format("Bits saved by knowing the {}{}", parts ? "part" : "class", which), bars);
}

TextRow column_line(const ReportSubject& subject, const ColumnInfo& column) {
  std::string role = role_name(column);
  std::string bits;
  if (column.use == ColumnUse::kShapes) {
    const ColumnSet& set = subject.model.mixtures()[0];
    const int32_t code = set.structure.roles[column.number];
    const Column& layout = set.schema().columns()[column.number];
    role = code == kBackground ? "background" : "by class";
    if (code != kBackground && layout.scale) role += fmt::format(", {}", set.code_name(column.number));
    if (code != kBackground) bits = grouped(to_bits(subject.nats_saved[column.number]));
  }
  if (!column.reason.empty()) role += ": " + printable(column.reason, 100);
  return {printable(column.name, 60), name_of(column.type), role, bits, grouped(column.missing)};
}

}  // namespace

std::string column_list_html(const ReportSubject& subject) {
  std::vector<const ColumnInfo*> columns = subject.ranking;
  for (const ColumnInfo& column : subject.model.columns) {
    if (column.use != ColumnUse::kShapes) columns.push_back(&column);
  }
  const std::string heading = columns.size() <= kMostColumnsListed
                                  ? "Every column"
                                  : fmt::format("The {} that tell most, of {} columns; summary.json has all",
                                                kMostColumnsListed, grouped(columns.size()));
  columns.resize(std::min(columns.size(), kMostColumnsListed));
  std::sort(columns.begin(), columns.end());
  std::vector<TextRow> lines;
  lines.reserve(columns.size());
  for (const ColumnInfo* column : columns) lines.push_back(column_line(subject, *column));
  return savings_chart(subject) + "<details>" + html_element("summary", heading) +
         html_table({"Column", "Type", "Role", "Bits saved", "Missing cells"}, lines, 3) + "</details>\n";
}

}  // namespace sortal
