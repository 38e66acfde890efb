// The sections of the report. Each function returns HTML, or nothing if the fit has nothing to show there.
#pragma once

#include <string>
#include <vector>

#include "engine/analysis/merge_tree.h"
#include "engine/fit/fit.h"

namespace sortal {

// What several sections need.
struct ReportSubject {
  static constexpr size_t kMostClasses = 250;

  ReportSubject(const Dataset& dataset, const FitResult& fit);

  // Of the class at this place in `by_mass`, or at this leaf of the tree. It is cut short, and not escaped.
  std::string name_at(size_t place) const;

  const Dataset& data;
  const FitResult& result;
  const Model& model;
  std::vector<Label> by_mass;
  MergeTree tree;                          // Of the first kMostClasses in `by_mass`, which are the classes shown.
  std::vector<double> nats_saved;          // By each column that shapes the classes.
  std::vector<const ColumnInfo*> ranking;  // Those columns, the greatest saving first.
  size_t by_class = 0;                     // How many of them depend on the class. They come first.
};

std::string class_list_html(const ReportSubject& subject);
std::string heat_map_html(const ReportSubject& subject);
std::string column_list_html(const ReportSubject& subject);
std::string dependency_list_html(const ReportSubject& subject);
std::string tree_html(const ReportSubject& subject);
std::string lengths_html(const ReportSubject& subject);
std::string progress_html(const ReportSubject& subject);
std::string notable_rows_html(const ReportSubject& subject, bool quote_rows);

// A paragraph of quiet text.
std::string report_note(std::string_view text);
// To three digits, or whole if it has more.
std::string rounded_number(double number);

}  // namespace sortal
