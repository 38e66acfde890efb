// The profile plot of papers on latent classes: a line for each class, across the columns in their own order.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/fit/deviations.h"
#include "engine/html/group_charts.h"
#include "engine/html/page.h"
#include "engine/model/value_order.h"
#include "engine/output/wording.h"
#include "engine/report/sections.h"

namespace sortal {
namespace {

constexpr size_t kMostProfileItems = 40;
constexpr size_t kRoomyProfileItems = 32;  // Up to this many, a column may show several values.
constexpr size_t kMostProfileLines = 8;
constexpr size_t kMostProfileLevels = 11;

class ProfilePlots {
 public:
  explicit ProfilePlots(const ReportSubject& subject)
      : subject_(subject),
        set_(subject.model.shaping),
        classes_(std::span(subject.by_mass).first(std::min(subject.coloured, kMostProfileLines))) {}

  std::string html() {
    std::vector<const ColumnInfo*> nominal;
    std::vector<const ColumnInfo*> ordered;
    std::vector<const ColumnInfo*> numeric;
    for (const ColumnInfo* column : std::span(subject_.ranking).first(subject_.by_class)) {
      (column->type != ColumnType::kCategorical ? numeric
       : subject_.is_scale(*column)             ? ordered
                                                : nominal)
          .push_back(column);
    }
    if (ordered.size() == 1) nominal.push_back(ordered[0]);
    std::vector<ProfileChart> plots = {shares(nominal), scales(ordered), means(numeric)};
    std::stable_sort(plots.begin(), plots.end(),
                     [](const auto& a, const auto& b) { return a.items.size() > b.items.size(); });
    // A line needs two points, and the table below has the figures of a lone column.
    std::string charts;
    for (const ProfileChart& chart : plots) {
      if (chart.items.size() > 1) charts += profile_chart(chart);
    }
    if (charts.empty()) return "";
    std::string note = "Each line is a class. Where lines lie far apart, the column tells those classes apart.";
    if (classes_.size() < subject_.classes.main.size())
      note += fmt::format(" These are the {} largest.", classes_.size());
    if (left_out_ > 0) note += fmt::format(" {} that tell less are left out.", counted(left_out_, "column"));
    std::vector<std::string> names = subject_.coloured_names("Class ");
    names.resize(classes_.size());
    return html_note(note) + group_legend(names) + "<div class=\"plots\">" + charts + "</div>\n";
  }

 private:
  // Keeps the first so many, and puts them in the table's order.
  void keep(std::vector<const ColumnInfo*>& columns, size_t count) {
    left_out_ += columns.size() - std::min(columns.size(), count);
    columns.resize(std::min(columns.size(), count));
    std::sort(columns.begin(), columns.end());
  }

  template <class Figure>
  void add(ProfileChart& chart, std::string item, Figure figure_in) const {
    chart.items.push_back(std::move(item));
    chart.lines.resize(classes_.size());
    for (size_t line = 0; line < classes_.size(); ++line) chart.lines[line].push_back(figure_in(classes_[line]));
  }

  ProfileChart shares(std::vector<const ColumnInfo*> columns) {
    ProfileChart chart{"Shares of values", "Percentage of the class", {}, {}, {}, 0, 100};
    const size_t values = std::clamp<size_t>(kRoomyProfileItems / std::max<size_t>(columns.size(), 1), 1, 6);
    keep(columns, kMostProfileItems);
    for (const ColumnInfo* column : columns) {
      for (const Trait& trait : telling_traits(set_, *column, classes_, values)) {
        add(chart, shortened(printable(column->name), 130) + "=" + printable(column->values[*trait.value]),
            [&](Label k) { return std::min(100 * trait.in(set_, k), 100.0); });
      }
    }
    return chart;
  }

  // The axis names the values if all columns have the same ones, as the items of a questionnaire do.
  ProfileChart scales(std::vector<const ColumnInfo*> columns) {
    ProfileChart chart{"Ordered columns", "Mean, from lowest (0) to highest (100)", {}, {}, {}, 0, 100};
    keep(columns, kMostProfileItems);
    const auto like_first = [&](const ColumnInfo* column) { return column->values == columns[0]->values; };
    if (!columns.empty() && columns[0]->values.size() <= kMostProfileLevels &&
        std::all_of(columns.begin(), columns.end(), like_first)) {
      chart.y_label = "Mean";
      for (const size_t code : codes_in_order(set_.schema(), *columns[0]))
        chart.levels.push_back(printable(columns[0]->values[code]));
    }
    for (const ColumnInfo* column : columns) {
      const std::vector<size_t> codes = codes_in_order(set_.schema(), *column);
      add(chart, printable(column->name), [&](Label k) {
        double mean = 0;
        for (size_t rank = 0; rank < codes.size(); ++rank) mean += rank * Trait{column, codes[rank]}.in(set_, k);
        return chart.levels.empty() ? std::min(100 * mean / (codes.size() - 1.0), 100.0) : mean;
      });
    }
    return chart;
  }

  ProfileChart means(std::vector<const ColumnInfo*> columns) {
    ProfileChart chart{"Means of numbers", "Deviations from the mean of all rows", {}, {}, {}, -0.5, 0.5};
    keep(columns, kMostProfileItems);
    const Model& model = subject_.model;
    for (const ColumnInfo* column : columns) {
      const Trait mean{column, {}};
      const double deviation = column_deviation(model, subject_.result.far_squares, column - model.columns.data(), {});
      add(chart, printable(column->name),
          [&](Label k) { return deviation > 0 ? (mean.in(set_, k) - mean.in(set_, {})) / deviation : NAN; });
    }
    return chart;
  }

  const ReportSubject& subject_;
  const ColumnSet& set_;
  std::span<const Label> classes_;
  size_t left_out_ = 0;
};

}  // namespace

std::string profile_plots_html(const ReportSubject& subject) {
  return subject.coloured < 2 ? "" : ProfilePlots(subject).html();
}

}  // namespace sortal
