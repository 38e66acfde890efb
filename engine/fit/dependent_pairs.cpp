#include "engine/fit/dependent_pairs.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>

#include "engine/model/dependencies.h"
#include "kernels/components/network/networks.h"
#include "kernels/components/network/pair_counts.h"
#include "kernels/rows/members.h"
#include "kernels/rows/sample.h"

namespace sortal {
namespace {

constexpr uint64_t kPairSampleRows = 2048;
constexpr size_t kMostPairValues = 192;
constexpr size_t kMostPairClasses = 12;
constexpr size_t kPairsListed = 10;

// The columns that matter most to the classes, as many as can be counted in a moment.
std::vector<size_t> columns_to_pair(const ColumnSet& set) {
  const std::vector<double> saved = set.nats_saved();
  std::vector<size_t> order(saved.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return saved[a] > saved[b]; });
  std::vector<size_t> columns;
  size_t values = 0;
  for (const size_t column : order) {
    const size_t own = set.schema().categorical()[set.schema().columns()[column].categories].values;
    if (own < 2 || own > kMostPairValues / 3 || values + own > kMostPairValues) continue;
    values += own;
    columns.push_back(column);
  }
  std::sort(columns.begin(), columns.end());
  return columns;
}

struct ChiSquare {
  // Adds one class's table, whose rows have `width` cells.
  void add(std::span<const double> table, size_t width) {
    double across[kMostPairValues];
    double down[kMostPairValues];
    const size_t height = table.size() / width;
    std::fill_n(across, width, 0.0);
    std::fill_n(down, height, 0.0);
    double all = 0;
    for (size_t y = 0; y < height; ++y) {
      for (size_t x = 0; x < width; ++x) {
        across[x] += table[y * width + x];
        down[y] += table[y * width + x];
      }
      all += down[y];
    }
    // Values that a class has only once or twice would make the sum erratic.
    constexpr double kLeastCount = 3;
    const auto invert = [](std::span<double> counts) {
      for (double& count : counts) count = count >= kLeastCount ? 1 / count : 0;
      return static_cast<double>(counts.size() - std::count(counts.begin(), counts.end(), 0.0)) - 1;
    };
    double seen_across[kMostPairValues];
    double seen_down[kMostPairValues];
    std::copy_n(across, width, seen_across);
    std::copy_n(down, height, seen_down);
    const double free_across = invert({across, width});
    const double free_down = invert({down, height});
    if (free_across < 1 || free_down < 1) return;
    for (size_t y = 0; y < height; ++y) {
      for (size_t x = 0; x < width; ++x) {
        const double gap = table[y * width + x] * all - seen_across[x] * seen_down[y];
        sum += gap * gap * across[x] * down[y] / all;
      }
    }
    freedom += free_across * free_down;
    most += all * std::min(free_across, free_down);
  }

  double sum = 0;
  double freedom = 0;
  double most = 0;
};

// Pairs of categorical features, the higher first, that the model already links in some class.
std::set<std::pair<uint32_t, uint32_t>> modelled_pairs(const ColumnSet& set) {
  std::set<std::pair<uint32_t, uint32_t>> pairs;
  const auto add = [&](uint32_t a, uint32_t b) { pairs.emplace(std::max(a, b), std::min(a, b)); };
  const Dependencies dependencies(set);
  for (const Network* network : dependencies.networks) {
    for (const Network::Node& node : network->nodes) {
      for (const uint32_t parent : node.parents) add(node.feature, network->nodes[parent].feature);
    }
  }
  return pairs;
}

// A network links only some pairs of its columns.
bool are_sent_together(const Structure& structure, size_t first, size_t second) {
  const int32_t a = structure.joint_code(first);
  const int32_t b = structure.joint_code(second);
  return a != kBackground && b != kBackground && structure.place(a).component == structure.place(b).component &&
         structure.place(a).component != structure.find(kNetworks);
}

}  // namespace

std::vector<DependentPair> find_dependent_pairs(const Shards& rows, const ColumnSet& set,
                                                std::span<const Label> labels) {
  const std::vector<size_t> columns = columns_to_pair(set);
  if (columns.size() < 2) return {};
  std::vector<uint32_t> features(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) features[i] = set.schema().columns()[columns[i]].categories;
  const std::vector<uint64_t> numbers = draw_rows(rows.rows(), kPairSampleRows, Random(0));
  const Table sample = rows.gather(numbers);
  std::vector<std::vector<Member>> members(set.statistics.classes());
  const std::vector<Label> sample_labels = rows.gather_labels(labels, numbers);
  for (uint32_t row = 0; row < numbers.size(); ++row) members[sample_labels[row]].push_back({row, 1});
  std::vector<Label> largest = set.statistics.by_mass();
  largest.resize(std::min(largest.size(), kMostPairClasses));

  std::vector<std::optional<PairCounts>> counts(largest.size());
  const Workers crew = rows.workers().for_items(numbers.size() * columns.size() * columns.size() / 8);
  crew.loop(largest.size(), crew.count, [&](size_t i, int /*worker*/) {
    counts[i].emplace(gather_members(sample, members[largest[i]]), features, set.statistics.of(largest[i]));
  });
  std::vector<ChiSquare> squares(columns.size() * (columns.size() - 1) / 2);
  crew.loop(columns.size(), crew.count, [&](size_t i, int /*worker*/) {
    std::vector<double> table;
    for (const std::optional<PairCounts>& one_class : counts) {
      for (size_t j = 0; one_class && j < i; ++j) {
        table.clear();
        one_class->append_table(i, j, table);
        squares[pair_number(i, j)].add(table, one_class->values(i));
      }
    }
  });

  const auto modelled = modelled_pairs(set);
  std::vector<DependentPair> pairs;
  for (size_t i = 1; i < columns.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const ChiSquare& square = squares[pair_number(i, j)];
      if (square.sum <= square.freedom || modelled.contains({features[i], features[j]}) ||
          are_sent_together(set.structure, columns[i], columns[j]))
        continue;
      // Wilson and Hilferty's cube root makes chi-square nearly normal.
      const double variance = 2 / (9 * square.freedom);
      const double z = (std::cbrt(square.sum / square.freedom) - 1 + variance) / std::sqrt(variance);
      pairs.push_back({columns[j], columns[i],
                       std::min(std::sqrt((square.sum - square.freedom) /
                                          (square.most - std::min(square.freedom, square.most / 2))),
                                1.0),
                       z});
    }
  }
  std::stable_sort(pairs.begin(), pairs.end(),
                   [](const DependentPair& a, const DependentPair& b) { return a.z > b.z; });
  pairs.resize(std::min(pairs.size(), kPairsListed));
  return pairs;
}

}  // namespace sortal
