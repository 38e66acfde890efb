#include "kernels/components/network/forest.h"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <cmath>

#include "kernels/length.h"

namespace sortal {

double arcs_nats(size_t count, size_t features) {
  const size_t pairs = features * (features - 1) / 2;
  const double marks[] = {static_cast<double>(count), static_cast<double>(pairs - count)};
  return code_nats(marks);
}

std::vector<Arc> choose_arcs(std::span<const float> gains, size_t features, std::span<const Arc> shared) {
  std::vector<std::pair<float, Arc>> candidates;
  for (uint32_t a = 1, pair = 0; a < features; ++a) {
    for (uint32_t b = 0; b < a; ++b, ++pair) {
      if (gains[pair] > 0) candidates.emplace_back(gains[pair], Arc{a, b});
    }
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const auto& x, const auto& y) { return x.first > y.first; });
  boost::disjoint_sets_with_storage<> trees(features);
  for (const Arc& arc : shared) trees.union_set(arc.a, arc.b);

  // Kruskal's algorithm. Each arc is cheaper to name than the last, so the best stop is found by going on.
  std::vector<Arc> arcs;
  size_t best_count = 0;
  double gained = 0;
  double best = -arcs_nats(0, features);
  for (const auto& [gain, arc] : candidates) {
    if (trees.find_set(arc.a) == trees.find_set(arc.b)) continue;
    trees.union_set(arc.a, arc.b);
    arcs.push_back(arc);
    gained += gain;
    const double net = gained - arcs_nats(arcs.size(), features);
    if (net > best) best_count = arcs.size();
    best = std::max(best, net);
  }
  arcs.resize(best_count);
  return arcs;
}

std::vector<Arc> choose_shared_arcs(std::span<const std::vector<float>> gains, size_t features) {
  if (gains.size() < 2) return {};
  // A class that chose for itself would pay about this to name an arc, and would leave out one that loses.
  const auto naming = static_cast<float>(std::log(static_cast<double>(features)));
  std::vector<float> advantage(gains[0].size());
  std::vector<float> total(gains[0].size());
  for (const std::vector<float>& own : gains) {
    // A shared arc may also displace a better one of the class's own: at worst the weaker of the best at its two ends.
    std::vector<float> strongest(features);
    for (size_t a = 1, pair = 0; a < features; ++a) {
      for (size_t b = 0; b < a; ++b, ++pair) {
        strongest[a] = std::max(strongest[a], own[pair]);
        strongest[b] = std::max(strongest[b], own[pair]);
      }
    }
    for (size_t a = 1, pair = 0; a < features; ++a) {
      for (size_t b = 0; b < a; ++b, ++pair) {
        advantage[pair] += own[pair] - std::max(std::min(strongest[a], strongest[b]) - naming, 0.0F);
        total[pair] += own[pair];
      }
    }
  }
  for (size_t pair = 0; pair < total.size(); ++pair) total[pair] = advantage[pair] > naming ? total[pair] : 0;
  return choose_arcs(total, features, {});
}

Network forest_network(std::span<const Arc> arcs, std::span<const uint32_t> features) {
  std::vector<std::vector<uint32_t>> neighbours(features.size());
  for (const Arc& arc : arcs) {
    neighbours[arc.a].push_back(arc.b);
    neighbours[arc.b].push_back(arc.a);
  }
  Network network;
  std::vector<uint32_t> order;
  std::vector<uint8_t> placed(features.size());
  const auto place = [&](uint32_t position, std::vector<uint32_t> parents) {
    placed[position] = 1;
    order.push_back(position);
    network.nodes.push_back({features[position], std::move(parents)});
  };
  for (uint32_t root = 0, node = 0; root < features.size(); ++root) {
    if (placed[root] != 0 || neighbours[root].empty()) continue;
    for (place(root, {}); node < order.size(); ++node) {
      for (const uint32_t next : neighbours[order[node]]) {
        if (placed[next] == 0) place(next, {node});
      }
    }
  }
  return network;
}

}  // namespace sortal
