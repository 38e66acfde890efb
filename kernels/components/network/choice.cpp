#include "kernels/components/network/choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"
#include "kernels/components/network/constraints.h"
#include "kernels/components/network/forest.h"
#include "kernels/components/network/network_fit.h"
#include "kernels/components/network/pair_counts.h"
#include "kernels/rows/shards.h"
#include "kernels/simd/passes.h"

namespace sortal {
namespace {

// A class's rows with no linkable cell missing, and their statistics as they were.
struct CompletedClass {
  Block block;
  Statistics statistics;
  std::vector<float> gains = {};  // Of the pairs of linkable features.
};

class NetworkChooser {
 public:
  NetworkChooser(const Evidence& evidence, std::vector<uint32_t> linkable)
      : evidence_(evidence),
        schema_(evidence.structure.schema()),
        rounding_(evidence.rows.background().rounding),
        linkable_(std::move(linkable)),
        alone_(dynamic_cast<const Categories&>(*evidence.structure.components()[0])) {}

  // Missing cells are drawn from the class's present network, or else each on its own.
  CompletedClass complete(std::span<const Member> members, Network network) const {
    Block block = gather_members(evidence_.rows.local(), members);
    CompletedClass rows{std::move(block), {}};
    rows.statistics = count_block(rows.block, rounding_);
    double indicators = 0;
    for (const uint32_t number : linkable_) {
      const CategoricalFeature& feature = schema_.categorical()[number];
      indicators += feature.values - 1;
      const auto is_it = [&](const Network::Node& node) { return node.feature == number; };
      if (rows.block.has_missing(number) && std::none_of(network.nodes.begin(), network.nodes.end(), is_it))
        network.nodes.push_back(
            {number, {}, smoothed_shares(rows.statistics.of(0).subspan(feature.slot, feature.values))});
    }
    complete_rows(network, lay_out(schema_, network), rows.block);
    rows.gains = PairCounts(rows.block, linkable_, rows.statistics.of(0)).gains();
    const auto features = static_cast<double>(linkable_.size());
    evidence_.add_work(static_cast<double>(members.size()) * features * (3 + indicators / 100) +
                       3 * std::pow(indicators + features, 2));
    return rows;
  }

  PooledNetwork choose(const CompletedClass& rows, DependencyKind kind, std::span<const Arc> shared) const {
    PooledNetwork one;
    if (kind == DependencyKind::kTree) {
      std::vector<Arc> arcs = choose_arcs(rows.gains, linkable_.size(), shared);
      one.description = arcs_nats(arcs.size(), linkable_.size());
      arcs.insert(arcs.end(), shared.begin(), shared.end());
      one.network = forest_network(arcs, linkable_);
    } else {
      double work = 0;
      one.network =
          choose_constraints(rows.block, linkable_, rows.statistics.of(0), rows.gains, rounding_.counts, work);
      one.description = describe_constraints(schema_, one.network, linkable_.size());
      evidence_.add_work(work);
    }
    const std::vector<NodeCells> cells = lay_out(schema_, one.network);
    if (cells.empty()) return one;
    std::vector<double> counts(cells.back().first + cells.back().size);
    count_families(one.network, cells, rows.block, rounding_.counts, counts);
    const std::vector<const double*> prior = node_pseudocounts(alone_, schema_, one.network);
    const std::vector<double> linked = fit_network(cells, counts, prior, one.network);
    for (size_t node = 0; node < cells.size(); ++node) {
      const std::span<const double> family = std::span(counts).subspan(cells[node].first, cells[node].size);
      one.saving += (dirichlet_nats(own_sums(family, cells[node].values()), prior[node]) - linked[node]) /
                    rows.statistics.mass(0);
    }
    return one;
  }

  const Categories& alone() const { return alone_; }

 private:
  const Evidence& evidence_;
  const Schema& schema_;
  const Rounding& rounding_;
  std::vector<uint32_t> linkable_;
  const Categories& alone_;
};

}  // namespace

std::vector<uint32_t> linkable_features(const Schema& schema, const Choices& choices) {
  if (choices.dependencies == DependencyKind::kNone) return {};
  std::vector<uint32_t> linkable;
  size_t values = 0;
  for (const Column& column : schema.columns()) {
    if (column.scale || schema.categorical()[column.categories].values > kMostValuesOfALinkedColumn) continue;
    linkable.push_back(column.categories);
    values += schema.categorical()[column.categories].values - 1;
  }
  if (values > kMostLinkedValues) {
    throw UsageError(
        fmt::format("{} counts pairs among at most {} values, not counting one of each column, and this table has {}; "
                    "leave some columns out with {}",
                    spelled("dependencies"), kMostLinkedValues, values, spelled("ignore")));
  }
  return linkable.size() > 1 ? linkable : std::vector<uint32_t>();
}

std::vector<const double*> node_pseudocounts(const Categories& categories, const Schema& schema,
                                             const Network& network) {
  std::vector<const double*> counts;
  counts.reserve(network.nodes.size());
  for (const Network::Node& node : network.nodes)
    counts.push_back(categories.pseudocounts(schema.categorical()[node.feature]));
  return counts;
}

std::vector<Proposal> propose_networks(const Evidence& evidence) {
  const Structure& structure = evidence.structure;
  const std::vector<uint32_t> linkable = linkable_features(structure.schema(), evidence.choices);
  if (linkable.empty()) return {};
  const NetworkChooser chooser(evidence, linkable);
  const std::optional<size_t> present = structure.find(kNetworks);
  const Workers& workers = evidence.rows.workers();

  // The last network is that of all rows, for starts that know nothing of these classes.
  std::vector<std::vector<Member>> members = evidence.members();
  const size_t classes = members.size();
  if (classes > 1) {
    members.emplace_back(evidence.rows.rows());
    for (uint32_t row = 0; row < members.back().size(); ++row) members.back()[row] = {row, 1};
  }
  std::vector<std::optional<CompletedClass>> rows(members.size());
  workers.for_runs(rows.size(), 1, [&](size_t k, size_t /*end*/) {
    rows[k] = chooser.complete(members[k], present && k < classes
                                               ? network_of(*structure.components()[*present],
                                                            structure.sums(*present, evidence.statistics.of(k)))
                                               : Network());
  });

  const DependencyKind kind = evidence.choices.dependencies;
  std::vector<std::vector<float>> gains;
  for (size_t k = 0; k < classes && kind == DependencyKind::kTree; ++k) gains.push_back(rows[k].value().gains);
  const std::vector<Arc> shared = choose_shared_arcs(gains, linkable.size());
  std::vector<PooledNetwork> pool(rows.size());
  workers.for_runs(pool.size(), 1, [&](size_t k, size_t /*end*/) {
    pool[k] = chooser.choose(rows[k].value(), kind, k < classes ? std::span(shared) : std::span<const Arc>());
  });
  if (std::all_of(pool.begin(), pool.end(), [](const PooledNetwork& one) { return one.network.nodes.empty(); }))
    return {};
  const double description = kind == DependencyKind::kTree ? arcs_nats(shared.size(), linkable.size()) : 0;
  return {{"links", structure.with(networks(structure.schema(), chooser.alone().prior(), std::move(pool), description)),
           !present}};
}

}  // namespace sortal
