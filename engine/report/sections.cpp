#include "engine/report/sections.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "engine/html/svg.h"
#include "engine/model/value_order.h"
#include "engine/output/wording.h"

namespace sortal {

ReportSubject::ReportSubject(const Dataset& dataset, const FitResult& fit)
    : data(dataset),
      result(fit),
      model(fit.model),
      by_mass(model.classes()),
      classes(model),
      coloured(std::min(classes.main.size(), kSeriesColours)),
      sampled(std::min(model.classes(), coloured + 1)),
      nats_saved(model.mixtures()[0].nats_saved()),
      ranking(columns_used_as(model.columns, ColumnUse::kShapes)) {
  std::copy(classes.odd.begin(), classes.odd.end(),
            std::copy(classes.main.begin(), classes.main.end(), by_mass.begin()));
  const ColumnSet& set = model.shaping;
  const auto shown = std::span(by_mass).first(std::min(by_mass.size(), kMostClasses));
  tree = merge_tree(set.structure, set.statistics.select(shown), fit.options.threads);
  std::stable_sort(ranking.begin(), ranking.end(),
                   [&](auto* a, auto* b) { return nats_saved[a->number] > nats_saved[b->number]; });
  const auto depends = [&](const ColumnInfo* column) { return set.by_class(column->number); };
  by_class = std::stable_partition(ranking.begin(), ranking.end(), depends) - ranking.begin();

  std::vector<size_t> groups(model.classes(), coloured);
  for (size_t place = 0; place < coloured; ++place) groups[by_mass[place]] = place;
  const Block& block = fit.sample.block(ColumnUse::kShapes);
  for (uint32_t row = 0; row < fit.sample.labels.size(); ++row) {
    if (block.weight(row) > 0) sampled[groups[fit.sample.labels[row]]].push_back(row);
  }
}

std::string ReportSubject::name_at(size_t place) const { return printable(model.class_name(by_mass[place]), 24); }

std::vector<std::string> ReportSubject::coloured_names(std::string_view prefix) const {
  std::vector<std::string> names(coloured, model.tutored() ? "" : std::string(prefix));
  for (size_t place = 0; place < coloured; ++place) names[place] += name_at(place);
  return names;
}

bool ReportSubject::is_scale(const ColumnInfo& column) const {
  constexpr size_t kFewestItems = 3;
  if (column.values.size() < 3) return false;
  if (!model.shaping.schema().columns()[column.number].ranks.empty()) return true;
  const int64_t first = std::strtoll(column.values[0].substr(0, 9).c_str(), nullptr, 10);
  for (size_t code = 0; code < column.values.size(); ++code) {
    if (column.values[code] != std::to_string(first + static_cast<int64_t>(code))) return false;
  }
  size_t items = 0;
  return std::any_of(ranking.begin(), ranking.end(), [&](const ColumnInfo* other) {
    return other->values == column.values && ++items == kFewestItems;
  });
}

std::vector<Trait> telling_traits(const ColumnSet& set, const ColumnInfo& column, std::span<const Label> classes,
                                  size_t most) {
  if (column.type != ColumnType::kCategorical) return {{&column, {}}};
  std::vector<Trait> traits;
  for (const size_t code : codes_in_order(set.schema(), column)) traits.push_back({&column, code});
  if (traits.size() == 2) return {traits[1]};
  if (traits.size() <= most) return traits;
  std::vector<double> spread(traits.size());
  for (const Trait& trait : traits) {
    const double usual = trait.in(set, {});
    for (const Label k : classes) {
      const double gap = trait.in(set, k) - usual;
      if (!std::isnan(gap)) spread[*trait.value] += gap * gap;
    }
  }
  std::vector<size_t> ranked(traits.size());
  std::iota(ranked.begin(), ranked.end(), 0);
  std::stable_sort(ranked.begin(), ranked.end(), [&](size_t a, size_t b) { return spread[a] > spread[b]; });
  ranked.resize(most);
  std::erase_if(traits,
                [&](const Trait& trait) { return std::count(ranked.begin(), ranked.end(), *trait.value) == 0; });
  return traits;
}

bool is_skewed(const NumericScale& scale) {
  constexpr double kTailOverBody = 10;  // How far the highest value lies above the median, against the lowest below.
  return scale.has_log && scale.range.high - scale.centre > kTailOverBody * (scale.centre - scale.range.low) &&
         scale.range.low < scale.centre / 4;
}

std::string rounded_number(double number) {
  const double size = std::abs(number);
  return size >= 100 && size < 1e12 ? grouped(number) : fmt::format("{:.3g}", number);
}

}  // namespace sortal
