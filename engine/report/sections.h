// The sections of the report. Each function returns HTML, or nothing if the fit has nothing to show there.
#pragma once

#include <string>
#include <vector>

#include "engine/analysis/merge_tree.h"
#include "engine/fit/fit.h"
#include "engine/model/odd_classes.h"
#include "engine/model/traits.h"
#include "engine/report/report.h"

namespace sortal {

// What several sections need.
struct ReportSubject {
  static constexpr size_t kMostClasses = 250;

  ReportSubject(const Dataset& dataset, const FitResult& fit);

  // Of the class at this place in `by_mass`, or at this leaf of the tree. It is cut short, and not escaped.
  std::string name_at(size_t place) const;
  // Of the classes that have colours. `prefix` goes before a name that is only a number.
  std::vector<std::string> coloured_names(std::string_view prefix = {}) const;
  // Whether a categorical column's values have an order: a known one, or that of a questionnaire, in which several
  // columns have the same run of whole numbers.
  bool is_scale(const ColumnInfo& column) const;

  const Dataset& data;
  const FitResult& result;
  const Model& model;
  std::vector<Label> by_mass;  // The odd classes are last.
  ClassesBySize classes;
  size_t coloured = 0;  // How many of the largest main classes have colours of their own, and appear in charts.
  // The sample's rows of weight above 0: for each of those classes, and then, if there are more, for all others.
  std::vector<std::vector<uint32_t>> sampled;
  MergeTree tree;                          // Of the first kMostClasses in `by_mass`, which are the classes shown.
  std::vector<double> nats_saved;          // By each column that shapes the classes.
  std::vector<const ColumnInfo*> ranking;  // Those columns, the greatest saving first.
  size_t by_class = 0;                     // How many of them depend on the class. They come first.
};

std::string class_list_html(const ReportSubject& subject, bool quote_rows);
std::string row_map_html(const ReportSubject& subject);
std::string profile_plots_html(const ReportSubject& subject);
std::string distributions_html(const ReportSubject& subject);
std::string heat_map_html(const ReportSubject& subject);
std::string column_list_html(const ReportSubject& subject);
std::string dependency_list_html(const ReportSubject& subject);
std::string tree_html(const ReportSubject& subject);
std::string lengths_html(const ReportSubject& subject);
std::string progress_html(const ReportSubject& subject);
std::string notable_rows_html(const ReportSubject& subject, bool quote_rows);
// Of a fit by maximum likelihood, or with outcomes.
std::vector<ReportSection> findings_sections(const ReportSubject& subject);

// A numeric column's mean, or the `most` values whose shares differ most among these classes, in the column's order.
// Of two values, one says it all.
std::vector<Trait> telling_traits(const ColumnSet& set, const ColumnInfo& column, std::span<const Label> classes,
                                  size_t most);
// Whether the column has so long a tail that a drawing should show its logarithm.
bool is_skewed(const NumericScale& scale);
// To three digits, or whole if it has more.
std::string rounded_number(double number);

}  // namespace sortal
