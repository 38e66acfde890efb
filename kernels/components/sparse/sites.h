// An alignment: each site is categorical, and is sent by class under a Dirichlet prior, as a column would be.
#pragma once

#include <algorithm>

#include "kernels/components/sparse/item_component.h"

namespace sortal {

std::shared_ptr<const ItemComponent> sites(const Schema& schema);

// One pattern in one class.
struct PatternSums {
  uint32_t pattern = 0;
  double present = 0;               // The mass that is not missing there.
  double consensus = 0;             // The mass that has the consensus.
  std::span<const ItemSum> others;  // The other values that the class has.
};

// Goes through the patterns in order. Calls varied(PatternSums) where the class has more than the consensus, and
// stretch(first, end, present) for each run of patterns in which the same mass is present, varied or not.
template <class Varied, class Stretch>
void walk_patterns(const SparseLayout& layout, ClassSums sums, Varied varied, Stretch stretch) {
  double present = sums.mass();
  uint32_t start = 0;
  for (size_t at = 0; at < sums.items.size();) {
    const uint32_t pattern = layout.pattern_of[sums.items[at].item];
    if (sums.items[at].item == layout.first_items[pattern]) {
      stretch(start, pattern, std::max(present, 0.0));
      start = pattern;
      present -= sums.items[at++].sum;
      continue;
    }
    const size_t first = at;
    double consensus = present;
    for (; at < sums.items.size() && sums.items[at].item < layout.first_items[pattern + 1]; ++at)
      consensus -= sums.items[at].sum;
    varied(
        PatternSums{pattern, std::max(present, 0.0), std::max(consensus, 0.0), sums.items.subspan(first, at - first)});
  }
  stretch(start, static_cast<uint32_t>(layout.patterns()), std::max(present, 0.0));
}

// A class's count of each item, in which a pattern's first item has the consensus; and the mass that is present at each
// pattern.
struct SiteCounts {
  void assign(const SparseLayout& layout, ClassSums sums);

  std::vector<double> items;
  std::vector<double> present;
};

// Adds `factor` times the length of each pattern's sites in this class, under the paper's equation 10.
void add_paper_site_nats(const SparseLayout& layout, ClassSums sums, double factor, std::span<double> nats);

}  // namespace sortal
