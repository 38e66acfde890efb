// The profiles of the classes, side by side, coloured by how they differ from the whole table.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/html/page.h"
#include "engine/output/wording.h"
#include "engine/report/sections.h"

namespace sortal {
namespace {

constexpr size_t kMostMapLines = 60;
constexpr size_t kMostMapValues = 12;
constexpr size_t kMostClassesInHalf = 7;
constexpr size_t kMostClassesWithFigures = 30;

class HeatMap {
 public:
  explicit HeatMap(const ReportSubject& subject)
      : subject_(subject), set_(subject.model.shaping), order_(subject.tree.leaves(subject.tree.root())) {
    std::erase_if(order_, [&](Label place) { return place >= subject.classes.main.size(); });
    if (order_.size() <= subject.coloured) std::sort(order_.begin(), order_.end());
  }

  std::string html() const {
    // The fewer the columns, the more values each has room for. An ordered column keeps its whole scale.
    const size_t most_values = std::clamp<size_t>(kMostMapLines / subject_.by_class, 3, kMostMapValues);
    std::vector<std::vector<Trait>> shown;
    for (size_t count = 0; shown.size() < subject_.by_class && count < kMostMapLines; count += shown.back().size()) {
      const ColumnInfo& column = *subject_.ranking[shown.size()];
      const bool whole = subject_.is_scale(column) || column.values.size() <= most_values + 2;
      shown.push_back(telling_traits(set_, column, std::span(subject_.by_mass).first(order_.size()),
                                     whole ? kMostMapValues : most_values));
    }
    std::sort(shown.begin(), shown.end(), [](const auto& a, const auto& b) { return a[0].column < b[0].column; });
    std::string note =
        "Each line is the percentage of a class with one value, or its mean. Orange is above the whole table and "
        "blue is below.";
    if (order_.size() > subject_.coloured) note += " Similar classes stand together.";
    if (order_.size() > 3 * kMostClassesWithFigures) note += " Scroll sideways for more classes.";
    if (shown.size() < subject_.by_class) {
      note += fmt::format(" Of {} columns that depend on the class, these {} tell most.", grouped(subject_.by_class),
                          shown.size());
    }
    note += " All are in profiles.csv.";
    return fmt::format("{}<div class=\"scroll map{}\">{}</div>\n", html_note(note), dense() ? " dense" : "",
                       tables(shown));
  }

 private:
  bool dense() const { return order_.size() > kMostClassesWithFigures; }
  double at_place(const Trait& trait, size_t place) const { return trait.in(set_, subject_.by_mass[place]); }
  double overall(const Trait& trait) const { return trait.in(set_, {}); }

  // A long table of few classes is cut into two, which stand side by side.
  std::string tables(const std::vector<std::vector<Trait>>& columns) const {
    size_t lines = 0;
    for (const std::vector<Trait>& traits : columns) lines += traits.size();
    const size_t full = lines > kMostMapLines / 3 && order_.size() <= kMostClassesInHalf ? (lines + 1) / 2 : lines;
    std::string html = "<table>\n" + header();
    size_t filled = 0;
    for (const std::vector<Trait>& traits : columns) {
      if (filled >= full) {
        html += "</table><table>\n" + header();
        filled = 0;
      }
      for (const Trait& trait : traits) html += line(trait, &trait == traits.data());
      filled += traits.size();
    }
    return html + "</table>";
  }

  std::string header() const {
    std::string html = "<tr><th>Class</th><th class=\"all\">All</th>";
    for (const Label place : order_) {
      html += "<th class=\"class\"><span>" + escape_html(subject_.name_at(place)) + "</span></th>";
    }
    return html + "</tr>\n";
  }

  // From -5 to 5. Square roots make a change in a small share count about as its evidence does.
  int shade(const Trait& trait, double here, double usual) const {
    const double gap = trait.value ? std::sqrt(here * (1 - usual)) - std::sqrt(usual * (1 - here))
                                   : (here - usual) / set_.schema().columns()[trait.column->number].scale->spread / 2.5;
    return static_cast<int>(std::lround(std::clamp(gap * 7, -5.0, 5.0)));
  }

  static std::string figure_text(const Trait& trait, double figure) {
    return trait.value ? std::to_string(std::lround(100 * figure)) : rounded_number(figure);
  }

  std::string line(const Trait& trait, bool first_of_column) const {
    const double usual = overall(trait);
    const std::string what = trait.value ? " = " + printable(trait.column->values[*trait.value], 24) : ", mean";
    std::string html =
        fmt::format("<tr{}><th>{}</th><td class=\"all\">{}</td>", first_of_column ? " class=\"first\"" : "",
                    escape_html(printable(trait.column->name) + what), figure_text(trait, usual));
    for (const Label place : order_) {
      const double here = at_place(trait, place);
      const int level = std::isnan(here) ? 0 : shade(trait, here, usual);
      html += "<td";
      if (level != 0) html.append(level > 0 ? " class=u" : " class=d") += static_cast<char>('0' + std::abs(level));
      html += '>';
      if (!dense() && !std::isnan(here)) html += figure_text(trait, here);
    }
    return html + "</tr>\n";
  }

  const ReportSubject& subject_;
  const ColumnSet& set_;
  std::vector<Label> order_;
};

}  // namespace

std::string heat_map_html(const ReportSubject& subject) {
  return subject.coloured < 2 || subject.by_class == 0 ? "" : HeatMap(subject).html();
}

}  // namespace sortal
