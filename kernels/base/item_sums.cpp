#include "kernels/base/item_sums.h"

#include <cmath>

namespace sortal {

ItemSums added(const ItemSums& first, const ItemSums& second, double factor) {
  constexpr double kRoundingError = 1e-12;
  const std::span<const ItemSum> a = listed(first);
  const std::span<const ItemSum> b = listed(second);
  if (b.empty()) return first;
  if (a.empty() && factor == 1) return second;
  std::vector<ItemSum> both(a.size() + b.size());
  size_t count = 0;
  size_t i = 0;
  size_t j = 0;
  while (i < a.size() && j < b.size()) {
    const bool from_a = a[i].item <= b[j].item;
    const bool from_b = b[j].item <= a[i].item;
    both[count] = {from_a ? a[i].item : b[j].item, a[i].sum * (from_a ? 1 : 0) + b[j].sum * (from_b ? factor : 0)};
    count += std::abs(both[count].sum) > kRoundingError ? 1 : 0;
    i += from_a ? 1 : 0;
    j += from_b ? 1 : 0;
  }
  for (; i < a.size(); ++i) both[count++] = a[i];
  for (; j < b.size(); ++j) both[count++] = {b[j].item, factor * b[j].sum};
  both.resize(count);
  return std::make_shared<const std::vector<ItemSum>>(std::move(both));
}

}  // namespace sortal
