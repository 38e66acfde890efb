#include "engine/analysis/merge_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "kernels/base/errors.h"
#include "kernels/families.h"
#include "search/moves/agglomeration.h"

namespace sortal {
namespace {

// The nodes under `top` that are numbered below `limit`, and whose parents are not.
std::vector<size_t> nodes_below(const MergeTree& tree, size_t top, size_t limit) {
  std::vector<size_t> found;
  for (std::vector<size_t> waiting{top}; !waiting.empty();) {
    const size_t node = waiting.back();
    waiting.pop_back();
    if (node < limit) {
      found.push_back(node);
      continue;
    }
    waiting.push_back(tree.merges[node - tree.classes].second);
    waiting.push_back(tree.merges[node - tree.classes].first);
  }
  return found;
}

}  // namespace

std::vector<Label> MergeTree::leaves(size_t node) const {
  const std::vector<size_t> nodes = nodes_below(*this, node, classes);
  return {nodes.begin(), nodes.end()};
}

std::vector<size_t> MergeTree::branches(size_t count) const {
  if (count < 1 || count > classes) {
    throw UsageError(fmt::format("the tree can be cut into 1 to {} classes, not {}", classes, count));
  }
  return nodes_below(*this, root(), 2 * classes - count);
}

std::vector<Label> MergeTree::cut(size_t count) const {
  std::vector<Label> groups(classes);
  Label group = 0;
  for (const size_t branch : branches(count)) {
    for (const Label k : leaves(branch)) groups[k] = group;
    ++group;
  }
  return groups;
}

MergeTree merge_tree(const Model& model, int threads) {
  model.require_one_classification();
  return merge_tree(model.shaping.structure, model.shaping.statistics, threads);
}

MergeTree merge_tree(const Structure& structure, const Statistics& classes, int threads) {
  const Structure plain = structure.plain();
  const size_t partners = partners_in_a_tree(classes.classes());
  Agglomeration open(plain, plain.widen(classes), MergeMeasure::kData, partners, {threads}, nullptr);
  MergeTree tree{classes.classes(), {}};
  std::vector<size_t> nodes(tree.classes);
  std::iota(nodes.begin(), nodes.end(), 0);
  while (open.classes() > 1) {
    const Merge merge = open.cheapest();
    auto [first, second] = std::minmax({merge.a, merge.b});
    if (open.of(second)[0] > open.of(first)[0]) std::swap(first, second);
    tree.merges.push_back({nodes[first], nodes[second], open.of(first)[0] + open.of(second)[0], merge.data});
    nodes[merge.a] = tree.root();
    open.join(merge);
  }
  return tree;
}

std::vector<CutLength> cut_lengths(const MergeTree& tree, const Background& background, Statistics partition,
                                   bool all_columns) {
  const Structure paper = paper_structure(background.schema);
  Costs costs;
  const auto count = [&](size_t k, double sign) {
    if (partition.mass(k) > 0) costs.add(Costs(paper, partition.of(k)), sign);
  };
  std::vector<CutLength> lengths;
  const auto measure = [&] {
    const Length length = message_length(background, paper, costs, {Objective::kPartition, all_columns}).length;
    lengths.push_back({static_cast<size_t>(costs.sizes.classes), length.total()});
  };
  for (size_t k = 0; k < partition.classes(); ++k) count(k, 1);
  measure();
  std::vector<size_t> places(tree.classes);  // Of each node's statistics.
  std::iota(places.begin(), places.end(), 0);
  for (const MergeTree::Merge& merge : tree.merges) {
    const size_t kept = places[merge.first];
    count(kept, -1);
    count(places[merge.second], -1);
    partition.add(kept, partition.of(places[merge.second]));
    count(kept, 1);
    places.push_back(kept);
    measure();
  }
  return lengths;
}

}  // namespace sortal
