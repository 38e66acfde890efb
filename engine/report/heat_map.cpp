// The profiles of the classes, side by side, coloured by how they differ from the whole table.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/analysis/traits.h"
#include "engine/html/page.h"
#include "engine/output/wording.h"
#include "engine/report/sections.h"

namespace sortal {
namespace {

constexpr size_t kMostMapLines = 60;
constexpr size_t kMostClassesWithFigures = 30;

class HeatMap {
 public:
  explicit HeatMap(const ReportSubject& subject)
      : subject_(subject), set_(subject.model.shaping), order_(subject.tree.leaves(subject.tree.root())) {}

  std::string html() const {
    std::string lines;
    size_t count = 0;
    size_t columns = 0;
    // The fewer the columns, the more values each has room for.
    const size_t most_values = std::clamp<size_t>(kMostMapLines / subject_.by_class, 3, 12);
    for (; columns < subject_.by_class && count < kMostMapLines; ++columns) {
      const std::vector<Trait> traits = telling_traits(*subject_.ranking[columns], most_values);
      for (const Trait& trait : traits) lines += line(trait, &trait == traits.data());
      count += traits.size();
    }
    std::string note =
        "Each line is the percentage of a class with one value, or its mean. Orange is above the whole table and "
        "blue is below. Similar classes stand together, and the columns that save most come first.";
    if (order_.size() > 3 * kMostClassesWithFigures) note += " Scroll sideways for more classes.";
    if (columns < subject_.by_class) {
      note += fmt::format(" These are {} of the {} that depend on the class.", columns, grouped(subject_.by_class));
    }
    return fmt::format("{}<div class=\"scroll map{}\"><table>\n{}{}</table></div>\n", report_note(note),
                       dense() ? " dense" : "", header(), lines);
  }

 private:
  bool dense() const { return order_.size() > kMostClassesWithFigures; }
  double at_place(const Trait& trait, size_t place) const { return trait.in(set_, subject_.by_mass[place]); }
  double overall(const Trait& trait) const { return trait.in(set_, {}); }

  // The values whose shares differ most between classes, in the column's order. Of two, one says it all.
  std::vector<Trait> telling_traits(const ColumnInfo& column, size_t most) const {
    std::vector<Trait> traits = traits_of(column);
    if (traits.size() == 2) return {traits[1]};
    if (traits.size() <= most) return traits;
    std::vector<double> spread(traits.size());
    for (const Trait& trait : traits) {
      const double usual = overall(trait);
      for (const Label place : order_) {
        const double gap = at_place(trait, place) - usual;
        if (!std::isnan(gap)) spread[*trait.value] += gap * gap;
      }
    }
    std::stable_sort(traits.begin(), traits.end(),
                     [&](const Trait& a, const Trait& b) { return spread[*a.value] > spread[*b.value]; });
    traits.resize(most);
    std::sort(traits.begin(), traits.end(), [](const Trait& a, const Trait& b) { return a.value < b.value; });
    return traits;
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
  return subject.model.classes() == 1 || subject.by_class == 0 ? "" : HeatMap(subject).html();
}

}  // namespace sortal
