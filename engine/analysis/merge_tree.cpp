#include "engine/analysis/merge_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "kernels/base/errors.h"
#include "kernels/merge_costs.h"

namespace sortal {
namespace {

constexpr size_t kMostPartnersCostedInFull = 32;
constexpr size_t kShortlistedPartners = 10;

// Each class remembers its cheapest partner among the later ones. When that partner changes, the old cost is still
// a lower bound, so the class looks again only if the bound comes to the top.
class TreeBuilder {
 public:
  TreeBuilder(const Schema& schema, Statistics classes, const Roles& roles, int threads)
      : sums_(std::move(classes)),
        costs_(schema, roles, sums_, {threads}),
        threads_(threads),
        open_(sums_.classes()),
        partners_(sums_.classes()) {
    std::iota(open_.begin(), open_.end(), 0);
    nodes_.assign(open_.begin(), open_.end());
  }

  MergeTree build() {
    MergeTree tree{open_.size(), {}};
    parallel_for(open_.size(), threads_, [&](size_t k, int /*worker*/) { find_partner(k); });
    while (open_.size() > 1) {
      const Label k = *std::min_element(open_.begin(), open_.end() - 1,
                                        [&](size_t a, size_t b) { return partners_[a].nats < partners_[b].nats; });
      if (partners_[k].current) {
        join(k, tree);
      } else {
        find_partner(k);
      }
    }
    return tree;
  }

 private:
  struct Partner {
    double nats = std::numeric_limits<double>::infinity();
    Label other = 0;
    bool current = true;
    float reach = std::numeric_limits<float>::infinity();  // The highest rough cost on its shortlist.
  };

  // About what merging class k with each of the others would cost; all 0 once there is no need to choose among them.
  std::vector<float> rough_nats(Label k, std::span<const Label> others) const {
    if (open_.size() <= kMostPartnersCostedInFull) return std::vector<float>(others.size());
    std::vector<float> nats = costs_.distances(k, others);
    for (size_t i = 0; i < others.size(); ++i) {
      const double mass = sums_.mass(others[i]);
      nats[i] *= static_cast<float>(sums_.mass(k) * mass / (sums_.mass(k) + mass + 1));
    }
    return nats;
  }

  void find_partner(Label k) {
    const std::span<const Label> later(std::upper_bound(open_.begin(), open_.end(), k), open_.end());
    const std::vector<float> rough = rough_nats(k, later);
    Partner best;
    if (later.size() > kShortlistedPartners) {
      std::array<float, kShortlistedPartners> lowest{};
      std::partial_sort_copy(rough.begin(), rough.end(), lowest.begin(), lowest.end());
      best.reach = lowest.back();
    }
    for (size_t i = 0, costed = 0; i < later.size() && costed < kMostPartnersCostedInFull; ++i) {
      if (rough[i] > best.reach) continue;
      ++costed;
      const double nats = costs_.extra_nats(k, later[i]);
      if (nats < best.nats) best = {nats, later[i], true, best.reach};
    }
    partners_[k] = best;
  }

  void join(Label gone, MergeTree& tree) {
    const Label kept = partners_[gone].other;
    MergeTree::Merge merge{nodes_[gone], nodes_[kept], sums_.mass(gone) + sums_.mass(kept), partners_[gone].nats};
    if (sums_.mass(kept) > sums_.mass(gone)) std::swap(merge.first, merge.second);
    tree.merges.push_back(merge);
    nodes_[kept] = tree.root();
    sums_.add(kept, sums_.of(gone));
    costs_.refresh(kept);
    std::erase(open_, gone);
    find_partner(kept);

    const std::span<const Label> earlier(open_.begin(), std::lower_bound(open_.begin(), open_.end(), kept));
    const std::vector<float> rough = rough_nats(kept, earlier);
    for (size_t i = 0; i < earlier.size(); ++i) {
      Partner& partner = partners_[earlier[i]];
      const double nats = rough[i] <= partner.reach ? costs_.extra_nats(earlier[i], kept) : INFINITY;
      if (nats < partner.nats) {
        partner = {nats, kept, true, partner.reach};
      } else if (partner.other == gone || partner.other == kept) {
        partner.current = false;
      }
    }
  }

  Statistics sums_;
  MergeCosts costs_;
  int threads_;
  std::vector<Label> open_;  // The places of the classes that are left, rising.
  std::vector<size_t> nodes_;
  std::vector<Partner> partners_;
};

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
  return merge_tree(model.shaping.schema(), model.shaping.statistics, model.shaping.roles, threads);
}

MergeTree merge_tree(const Schema& schema, const Statistics& classes, const Roles& roles, int threads) {
  return TreeBuilder(schema, classes, roles, threads).build();
}

std::vector<CutLength> cut_lengths(const MergeTree& tree, const Background& background, Statistics partition,
                                   bool all_columns) {
  Costs costs(*background.schema);
  const auto count = [&](size_t k, double sign) {
    if (partition.mass(k) > 0) costs.add(Costs(*background.schema, partition.of(k)), sign);
  };
  std::vector<CutLength> lengths;
  const auto measure = [&] {
    const Length length = message_length(background, costs, {Objective::kPartition, all_columns}).length;
    lengths.push_back({static_cast<size_t>(costs.classes), length.total()});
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
