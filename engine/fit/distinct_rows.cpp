#include "engine/fit/distinct_rows.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/base/random.h"
#include "kernels/rows/equal_rows.h"

namespace sortal {
namespace {

// Adds each value to the first of its set, and leaves 0 in its place.
void pool_in_first(std::span<const size_t> first, std::span<double> values) {
  for (size_t at = 0; at < first.size(); ++at) {
    if (first[at] == at) continue;
    values[first[at]] += values[at];
    values[at] = 0;
  }
}

// On the grid where sums do not depend on their order.
std::vector<double> exact_weights(const Shards& rows) {
  std::vector<double> weights;
  weights.reserve(rows.local().rows());
  for (const Block& block : rows.local().blocks()) {
    for (size_t row = 0; row < block.rows(); ++row)
      weights.push_back(Rounding::to_grid(block.weight(row), rows.background().rounding.counts));
  }
  return weights;
}

// Pools the rows of all processes. The first `before` rows are those of earlier processes.
void pool_tally(RowTally& tally, std::vector<uint64_t>& hashes, Collective& processes) {
  const std::vector<size_t> sizes = processes.concatenate<size_t>({hashes.size()});
  const size_t before = std::accumulate(sizes.begin(), sizes.begin() + processes.rank(), size_t{0});
  const std::vector<size_t> first = first_equal(processes.concatenate(hashes));
  std::vector<double> counts = processes.concatenate(std::move(tally.counts));
  std::vector<double> weights = processes.concatenate(std::move(tally.weights));
  pool_in_first(first, counts);
  pool_in_first(first, weights);
  RowTally pooled;
  for (size_t at = 0; at < tally.rows.size(); ++at) {
    if (first[before + at] != before + at) continue;
    hashes[pooled.rows.size()] = hashes[at];
    pooled.rows.push_back(tally.rows[at]);
    pooled.counts.push_back(counts[before + at]);
    pooled.weights.push_back(weights[before + at]);
  }
  hashes.resize(pooled.rows.size());
  tally = std::move(pooled);
}

}  // namespace

bool may_have_repeats(const Shards& rows, Counting counting) {
  // Among m of N rows that each have a copy, m^2 / 2N pairs are expected. Neighbouring rows share cache lines, so they
  // are drawn in runs, which leaves at least 8 separate chances of a pair.
  constexpr uint64_t kRun = 8;
  constexpr double kRunsForRoot = 1.5;
  constexpr uint64_t kFewestRuns = 256;
  double heavy = 0;
  for (const Block& block : rows.local().blocks()) {
    heavy += counting == Counting::kByWeight &&
             std::any_of(block.weights().begin(), block.weights().end(), [](double weight) { return weight > 1; });
  }
  rows.processes().sum({&heavy, 1});
  if (heavy > 0 || rows.rows() <= kRun * kFewestRuns) return true;

  Random random(0);
  std::vector<uint64_t> numbers;
  const auto runs = std::max(kFewestRuns, static_cast<uint64_t>(kRunsForRoot * std::sqrt(rows.rows())));
  std::vector<uint64_t> starts(runs);
  for (uint64_t& start : starts) start = random.below(rows.rows() - kRun + 1);
  std::sort(starts.begin(), starts.end());
  for (const uint64_t start : starts) {
    for (uint64_t row = numbers.empty() ? start : std::max(start, numbers.back() + 1); row < start + kRun; ++row)
      numbers.push_back(row);
  }
  const std::vector<size_t> first = first_equal(hash_rows(rows.gather(numbers), {}));
  for (size_t at = 0; at < first.size(); ++at) {
    if (first[at] != at) return true;
  }
  return false;
}

RowTally distinct_rows(const Shards& rows, Counting counting) {
  std::vector<uint64_t> hashes = hash_rows(rows.local(), rows.workers());
  RowTally tally{{}, {}, exact_weights(rows)};
  for (uint32_t row = 0; row < hashes.size(); ++row) {
    const double weight = tally.weights[row];
    if (weight == 0) continue;
    hashes[tally.rows.size()] = hashes[row];
    tally.weights[tally.rows.size()] = weight;
    tally.rows.push_back(row);
    tally.counts.push_back(counting == Counting::kByWeight ? weight : 1);
  }
  hashes.resize(tally.rows.size());
  tally.weights.resize(tally.rows.size());
  // Each process pools its own rows first, so that less is sent.
  Collective alone;
  pool_tally(tally, hashes, alone);
  if (rows.processes().size() > 1) pool_tally(tally, hashes, rows.processes());
  return tally;
}

std::vector<double> missing_pattern_shares(const Shards& rows) {
  const std::vector<size_t> first =
      first_equal(rows.processes().concatenate(hash_missing_cells(rows.local(), rows.workers())));
  std::vector<double> sums = rows.processes().concatenate(exact_weights(rows));
  pool_in_first(first, sums);
  std::vector<double> shares(first.size());
  for (size_t at = 0; at < first.size(); ++at) shares[at] = sums[first[at]] / rows.background().total.mass(0);
  return shares;
}

Table with_weights(const Table& table, std::span<const uint32_t> rows, std::span<const double> weights,
                   const Workers& workers) {
  const bool all_one = std::all_of(weights.begin(), weights.end(), [](double weight) { return weight == 1; });
  Table result(table.shared_schema());
  const auto append = [&](Block block) {
    const std::span<const double> own = weights.subspan(result.rows(), all_one ? 0 : block.rows());
    block.set_weights({own.begin(), own.end()});
    result.append(std::move(block));
  };
  if (rows.size() == table.rows()) {
    std::for_each(table.blocks().begin(), table.blocks().end(), append);
  } else if (!rows.empty()) {
    append(table.gather(rows, workers));
  }
  return result;
}

}  // namespace sortal
