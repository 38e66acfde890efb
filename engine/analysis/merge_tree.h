// The tree that joins classes two at a time, always the pair whose columns lose least by it.
#pragma once

#include <cstddef>
#include <vector>

#include "engine/model/model.h"

namespace sortal {

// The classes are the nodes below `classes`, and merge i makes the node `classes + i`, as in SciPy's linkage.
struct MergeTree {
  struct Merge {
    size_t first = 0;  // The heavier of the two nodes.
    size_t second = 0;
    double mass = 0;
    double nats = 0;  // How much longer the columns coded by class get.
  };

  size_t classes = 0;
  std::vector<Merge> merges;

  // The classes under a node, in an order in which no branches cross.
  std::vector<Label> leaves(size_t node) const;
  size_t root() const { return classes + merges.size() - 1; }
  // The nodes that are left when merging stops at this many, in the same order. Throws UsageError if it cannot.
  std::vector<size_t> branches(size_t count) const;
  // For each class: which of those branches holds it.
  std::vector<Label> cut(size_t count) const;
};

// Time grows with the square of the number of classes, and memory with that number. Among many classes, only each
// one's nearest partners are costed exactly.
MergeTree merge_tree(const Model& model, int threads);
MergeTree merge_tree(const Structure& structure, const Statistics& classes, int threads = 1);

struct CutLength {
  size_t classes = 0;  // Those that are not empty.
  double nats = 0;
};

// The length of a partition before any merge and after each, with independent columns in their best roles. `partition`
// has whole memberships. It starts with the tree's classes, and any others stay as they are.
std::vector<CutLength> cut_lengths(const MergeTree& tree, const Background& background, Statistics partition,
                                   bool all_columns);

}  // namespace sortal
