// The sufficient statistics of a set of classes. Schema says what each slot holds.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/base/collective.h"
#include "kernels/base/item_sums.h"

namespace sortal {

using Label = uint16_t;  // A class number, from 0.

// The sums of one class: its slots, and those of the items if the table has a sparse column.
template <class Number>
struct SumsOf : std::span<Number> {
  template <class Slots>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): it copies and moves as those constructors would.
  SumsOf(Slots&& slots) requires std::is_convertible_v<Slots, std::span<Number>> : std::span<Number>(slots) {
    if constexpr (requires { slots.items; }) items = slots.items;
  }
  SumsOf(std::span<Number> slots, const ItemSums* item_sums) : std::span<Number>(slots), items(item_sums) {}

  std::span<const ItemSum> listed_items() const {
    return items == nullptr ? std::span<const ItemSum>() : listed(*items);
  }

  const ItemSums* items = nullptr;
};
using OneClass = SumsOf<const double>;

class Statistics {
 public:
  Statistics() = default;
  Statistics(size_t classes, size_t slots) : slots_(slots), values_(classes * slots) {}

  size_t classes() const { return values_.size() / slots_; }
  size_t slots() const { return slots_; }
  SumsOf<double> of(size_t k) {
    assert(k < classes());
    return {{values_.data() + k * slots_, slots_}, k < items_.size() ? &items_[k] : nullptr};
  }
  OneClass of(size_t k) const {
    assert(k < classes());
    return {{values_.data() + k * slots_, slots_}, k < items_.size() ? &items_[k] : nullptr};
  }
  double mass(size_t k) const { return values_[k * slots_]; }
  double total_mass() const;
  // Class after class.
  std::span<double> values() { return values_; }
  std::span<const double> values() const { return values_; }

  // Adds `factor` times the statistics of one class to class k.
  void add(size_t k, OneClass other, double factor = 1);
  // `other` must not lie in this object.
  void append(OneClass other);
  void set_items(size_t k, ItemSums items);
  // Replaces each class's sums by their sum over the processes.
  void sum_over(Collective& processes, bool has_items);
  // The given classes, in the given order.
  Statistics select(std::span<const Label> classes) const;
  // The classes with at least this mass.
  std::vector<Label> heavier_than(double least_mass) const;
  // Those with any mass.
  std::vector<Label> occupied() const;
  // The classes, largest first; ties go to the lower number.
  std::vector<Label> by_mass() const;
  // All classes as one.
  Statistics pooled() const;

  bool operator==(const Statistics& other) const;

 private:
  size_t slots_ = 1;
  std::vector<double> values_;
  std::vector<ItemSums> items_;  // Classes past its end have none.
};

// Each row's share of a sum is rounded to a grid so fine that it does not matter, and so coarse that doubles add
// without error. Sums therefore do not depend on the order of rows, on threads or on processes.
// A grid is held as a number so large that adding it and taking it away again does the rounding.
struct Rounding {
  double counts = 0;
  std::vector<double> real;  // For each real feature.

  // The grid for sums that stay below `bound` in size.
  static double grid(double bound);
  static double to_grid(double value, double grid) { return (value + grid) - grid; }
};

// For each class up to the highest that is listed: its place in the list, or 0 if it has none.
std::vector<Label> places_in(std::span<const Label> order);

}  // namespace sortal
