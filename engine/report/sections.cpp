#include "engine/report/sections.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/html/page.h"
#include "engine/output/wording.h"

namespace sortal {

ReportSubject::ReportSubject(const Dataset& dataset, const FitResult& fit)
    : data(dataset),
      result(fit),
      model(fit.model),
      by_mass(model.shaping.statistics.by_mass()),
      nats_saved(model.mixtures()[0].nats_saved()),
      ranking(columns_used_as(model.columns, ColumnUse::kShapes)) {
  const ColumnSet& set = model.shaping;
  const auto shown = std::span(by_mass).first(std::min(by_mass.size(), kMostClasses));
  tree = merge_tree(set.structure, set.statistics.select(shown));
  std::stable_sort(ranking.begin(), ranking.end(),
                   [&](auto* a, auto* b) { return nats_saved[a->number] > nats_saved[b->number]; });
  const auto depends = [&](const ColumnInfo* column) { return set.by_class(column->number); };
  by_class = std::stable_partition(ranking.begin(), ranking.end(), depends) - ranking.begin();
}

std::string ReportSubject::name_at(size_t place) const { return printable(model.class_name(by_mass[place]), 24); }

std::string report_note(std::string_view text) { return "<p class=\"note\">" + escape_html(text) + "</p>\n"; }

std::string rounded_number(double number) {
  const double size = std::abs(number);
  return size >= 100 && size < 1e12 ? grouped(number) : fmt::format("{:.3g}", number);
}

}  // namespace sortal
