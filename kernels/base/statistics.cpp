#include "kernels/base/statistics.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>
#include <numeric>

namespace sortal {

void Statistics::add(size_t k, std::span<const double> other, double factor) {
  assert(k < classes() && other.size() <= slots_);
  double* values = values_.data() + k * slots_;
  for (size_t slot = 0; slot < other.size(); ++slot) values[slot] += factor * other[slot];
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
  for (size_t k = 0; k < classes(); ++k) all.add(0, of(k));
  return all;
}

double Rounding::grid(double bound) { return std::ldexp(1.5, std::ilogb(std::max(bound, 1.0)) + 3); }

std::vector<Label> places_in(std::span<const Label> order) {
  std::vector<Label> places(order.empty() ? 0 : std::ranges::max(order) + 1);
  for (size_t place = 0; place < order.size(); ++place) places[order[place]] = place;
  return places;
}

}  // namespace sortal
