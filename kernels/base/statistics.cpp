#include "kernels/base/statistics.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>
#include <numeric>

namespace sortal {

void Statistics::add(size_t k, OneClass other, double factor) {
  assert(k < classes() && other.size() <= slots_);
  double* values = values_.data() + k * slots_;
  for (size_t slot = 0; slot < other.size(); ++slot) values[slot] += factor * other[slot];
  if (other.items != nullptr) set_items(k, added(k < items_.size() ? items_[k] : nullptr, *other.items, factor));
}

void Statistics::append(OneClass other) {
  values_.insert(values_.end(), other.begin(), other.end());
  if (other.items != nullptr) set_items(classes() - 1, *other.items);
}

void Statistics::set_items(size_t k, ItemSums items) {
  items_.resize(classes());
  items_[k] = std::move(items);
}

void Statistics::sum_over(Collective& processes, bool has_items) {
  processes.sum(values_);
  if (!has_items || processes.size() == 1) return;
  std::vector<size_t> sizes;
  std::vector<ItemSum> sums;
  for (size_t k = 0; k < classes(); ++k) {
    const std::span<const ItemSum> own = of(k).listed_items();
    sizes.push_back(own.size());
    sums.insert(sums.end(), own.begin(), own.end());
  }
  sizes = processes.concatenate(std::move(sizes));
  sums = processes.concatenate(std::move(sums));
  items_.assign(classes(), nullptr);
  const ItemSum* next = sums.data();
  for (size_t list = 0; list < sizes.size(); next += sizes[list++]) {
    ItemSums& all = items_[list % classes()];
    all = added(all, std::make_shared<const std::vector<ItemSum>>(next, next + sizes[list]), 1);
  }
}

bool Statistics::operator==(const Statistics& other) const {
  if (slots_ != other.slots_ || values_ != other.values_) return false;
  for (size_t k = 0; k < classes(); ++k) {
    if (!std::ranges::equal(of(k).listed_items(), other.of(k).listed_items())) return false;
  }
  return true;
}

Statistics Statistics::select(std::span<const Label> classes) const {
  Statistics selected(0, slots_);
  selected.values_.reserve(classes.size() * slots_);
  for (const Label k : classes) selected.append(of(k));
  return selected;
}

std::vector<Label> Statistics::heavier_than(double least_mass) const {
  std::vector<Label> kept;
  for (size_t k = 0; k < classes(); ++k) {
    if (mass(k) >= least_mass) kept.push_back(k);
  }
  return kept;
}

std::vector<Label> Statistics::occupied() const { return heavier_than(std::numeric_limits<double>::min()); }

double Statistics::total_mass() const {
  double sum = 0;
  for (size_t k = 0; k < classes(); ++k) sum += mass(k);
  return sum;
}

std::vector<Label> Statistics::by_mass() const {
  std::vector<Label> order(classes());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](Label a, Label b) { return mass(a) > mass(b); });
  return order;
}

Statistics Statistics::pooled() const {
  Statistics all(1, slots_);
  for (size_t k = 0; k < classes(); ++k) all.add(0, {of(k), nullptr});
  // In pairs, so that no long list is copied for each short one.
  std::vector<ItemSums> lists = items_;
  for (size_t step = 1; step < lists.size(); step *= 2) {
    for (size_t k = 0; k + step < lists.size(); k += 2 * step) lists[k] = added(lists[k], lists[k + step], 1);
  }
  if (!lists.empty()) all.set_items(0, lists[0]);
  return all;
}

double Rounding::grid(double bound) { return std::ldexp(1.5, std::ilogb(std::max(bound, 1.0)) + 3); }

std::vector<Label> places_in(std::span<const Label> order) {
  std::vector<Label> places(order.empty() ? 0 : std::ranges::max(order) + 1);
  for (size_t place = 0; place < order.size(); ++place) places[order[place]] = place;
  return places;
}

}  // namespace sortal
