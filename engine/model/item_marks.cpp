#include "engine/model/item_marks.h"

#include <algorithm>
#include <cmath>

#include "kernels/components/sparse/sites.h"

namespace sortal {

ItemMarks::ItemMarks(const Model& model)
    : set_(model.shaping), column_(*find_matrix_column(model.columns)), layout_(*set_.schema().sparse()) {}

std::vector<ItemMarks::Candidate> ItemMarks::words(size_t k) const {
  const std::span<const ItemSum> all = set_.background.total.of(0).listed_items();
  const std::span<const ItemSum> own = set_.statistics.of(k).listed_items();
  const double mass = set_.statistics.mass(k);
  const double all_mass = set_.background.total.mass(0);
  double total = 0;
  for (const ItemSum one : own) total += one.sum;
  std::vector<Candidate> found;
  for (const auto [item, sum] : own) {
    // Only rows of weight 0 can leave an item out of the table's list.
    const ItemSum* overall = all.size() == layout_.items()
                                 ? &all[item]
                                 : std::to_address(std::ranges::lower_bound(all, item, {}, &ItemSum::item));
    if (overall == all.data() + all.size()) continue;
    const double expected = total * overall->sum / (all_mass * layout_.mean_total);
    if (sum > expected)
      found.push_back({item, sum * std::log(sum / expected) - sum + expected, sum / mass, overall->sum / all_mass});
  }
  return found;
}

std::vector<ItemMarks::Candidate> ItemMarks::site_values(size_t k) const {
  SiteCounts own;
  SiteCounts all;
  own.assign(layout_, {set_.statistics.of(k).data(), nullptr, set_.statistics.of(k).listed_items()});
  all.assign(layout_, {set_.background.total.of(0).data(), nullptr, set_.background.total.of(0).listed_items()});
  std::vector<Candidate> found;
  for (uint32_t item = 0; item < layout_.items(); ++item) {
    const uint32_t pattern = layout_.pattern_of[item];
    const double p = std::min(own.items[item] / own.present[pattern], 1.0);
    const double q = all.items[item] / all.present[pattern];
    if (!(p > q) || q <= 0) continue;
    const double nats = p * std::log(p / q) + (p < 1 ? (1 - p) * std::log((1 - p) / (1 - q)) : 0);
    found.push_back({item, own.present[pattern] * nats, p, q});
  }
  return found;
}

std::vector<Mark> ItemMarks::of(size_t k, size_t most) const {
  std::vector<Candidate> found = column_.sites ? site_values(k) : words(k);
  const auto end = found.begin() + static_cast<ptrdiff_t>(std::min(most, found.size()));
  std::ranges::partial_sort(found, end, {}, [](const Candidate& one) { return std::pair(-one.nats, one.item); });
  std::vector<Mark> marks;
  for (const Candidate& one : std::span(found.begin(), end)) {
    Mark& mark = marks.emplace_back();
    mark.in_class = one.in_class;
    mark.overall = one.overall;
    size_t name = one.item;
    if (column_.sites) {
      const uint32_t pattern = layout_.pattern_of[one.item];
      name = std::ranges::find(column_.sites->patterns, pattern) - column_.sites->patterns.begin();
      mark.value = column_.sites->values_of(name)[one.item - layout_.first_items[pattern]];
    }
    auto column = std::make_shared<ColumnInfo>();
    column->name = column_.values[name];
    mark.column = (mark.item = std::move(column)).get();
  }
  return marks;
}

}  // namespace sortal
