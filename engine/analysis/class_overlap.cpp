#include "engine/analysis/class_overlap.h"

#include <algorithm>

namespace sortal {

ClassOverlap::ClassOverlap(const Table& table, std::span<const Label> first, size_t first_classes,
                           std::span<const Label> second, size_t second_classes)
    : first_mass(first_classes), second_mass(second_classes) {
  std::vector<std::vector<Pair>> lists(first_classes);
  size_t at = 0;
  for (const Block& block : table.blocks()) {
    for (size_t row = 0; row < block.rows() && at < first.size(); ++row, ++at) {
      if (block.weight(row) == 0) continue;
      std::vector<Pair>& list = lists[first[at]];
      auto pair = std::lower_bound(list.begin(), list.end(), second[at],
                                   [](const Pair& known, Label label) { return known.second < label; });
      if (pair == list.end() || pair->second != second[at]) pair = list.insert(pair, {first[at], second[at], 0});
      pair->mass += block.weight(row);
    }
  }
  for (const std::vector<Pair>& list : lists) pairs.insert(pairs.end(), list.begin(), list.end());
  for (const Pair& pair : pairs) {
    first_mass[pair.first] += pair.mass;
    second_mass[pair.second] += pair.mass;
  }
}

}  // namespace sortal
