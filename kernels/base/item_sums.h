// The sums of a sparse column in one class: only those of the items that its rows have.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace sortal {

struct ItemSum {
  uint32_t item = 0;
  double sum = 0;
  bool operator==(const ItemSum&) const = default;
};

// In rising order of item. A list never changes, so copies of statistics share it. Null is an empty one.
using ItemSums = std::shared_ptr<const std::vector<ItemSum>>;

inline std::span<const ItemSum> listed(const ItemSums& sums) {
  return sums ? std::span(*sums) : std::span<const ItemSum>();
}

// first + factor * second, without the sums that cancel.
ItemSums added(const ItemSums& first, const ItemSums& second, double factor);

}  // namespace sortal
