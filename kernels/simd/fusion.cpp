#include "kernels/simd/fusion.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "kernels/rows/kept_lookups.h"

namespace sortal {

namespace {

constexpr uint32_t kLargestGroup = 256;
constexpr uint32_t kSmallestGroup = 32;
constexpr double kCacheBytes = 640 * 1024;  // Most of a core's second-level cache.
constexpr double kRowsPerEntry = 16;        // Building and folding an entry costs about as much as this many look-ups.

template <class Rows>
uint32_t radix_of(const Rows& table, uint32_t feature) {
  return table.schema().categorical()[feature].values + (table.has_missing(feature) ? 1 : 0);
}

// Larger groups mean fewer look-ups, until building them takes longer or they fall out of the cache.
template <class Rows>
uint32_t group_limit(const Rows& table, std::span<const uint32_t> features, size_t rows, size_t entry_bytes) {
  double bits = 0;
  for (const uint32_t feature : features) bits += std::min<int>(std::bit_width(radix_of(table, feature) - 1), 8);
  uint32_t limit = kLargestGroup;
  while (limit > kSmallestGroup &&
         0.8 * bits / std::log2(limit) * limit * static_cast<double>(entry_bytes) > kCacheBytes)
    limit /= 2;
  while (limit > 4 && limit * kRowsPerEntry > static_cast<double>(2 * rows)) limit /= 2;
  return limit;
}

// Best fit, largest first. Features of one radix form a linked list.
template <class Rows>
void add_groups(const Rows& table, std::span<const uint32_t> features, uint32_t limit, Fusion& fusion) {
  std::array<int32_t, kLargestGroup + 2> head{};
  head.fill(-1);
  std::vector<int32_t> next(features.size());
  uint32_t largest = 0;
  for (size_t i = features.size(); i-- > 0;) {
    const uint32_t list = std::min(radix_of(table, features[i]), limit + 1);
    next[i] = std::exchange(head[list], static_cast<int32_t>(i));
    largest = std::max(largest, list);
  }
  while (largest > 0) {
    if (head[largest] < 0) {
      --largest;
      continue;
    }
    const auto first = static_cast<uint32_t>(fusion.members.size());
    uint32_t size = 1;
    for (uint32_t list = largest; list > 0;) {
      if (head[list] < 0) {
        --list;
        continue;
      }
      const uint32_t feature = features[std::exchange(head[list], next[head[list]])];
      fusion.members.push_back({table.schema().categorical()[feature], radix_of(table, feature), 0, size});
      size *= fusion.members.back().radix;
      list = size > 255 ? 0 : std::min(list, limit / size);
    }
    fusion.groups.push_back(
        {first, static_cast<uint32_t>(fusion.members.size()), static_cast<uint32_t>(fusion.entries)});
    fusion.entries += size;
  }
}

const Block* first_block(const Table& table) { return table.blocks().empty() ? nullptr : table.blocks().data(); }
const Block* first_block(const Block& block) { return &block; }

// Each feature's usual value, if the first tile suggests that looking up the other cells alone would be quicker.
std::vector<uint8_t> usual_values(const Block* block, size_t features_used) {
  constexpr size_t kCellsForEachUnusual = 12;
  if (block == nullptr || block->rows() < kTileRows || features_used < KeptLookups::kLeastFeatures) return {};
  const std::vector<CategoricalFeature>& features = block->schema().categorical();
  std::vector<uint8_t> usual(features.size());
  size_t allowed = features_used * kTileRows / kCellsForEachUnusual;
  for (size_t i = 0; i < features.size(); ++i) {
    const CategoricalFeature& feature = features[i];
    if (feature.wide()) return {};
    const uint8_t* codes = block->cells<uint8_t>(feature.offset);
    usual[i] = codes[0] == codes[kTileRows / 2] ? codes[0] : codes[kTileRows - 1];
    uint8_t unusual = 0;
    for (size_t row = 0; row < kTileRows; ++row) unusual += codes[row] != usual[i] ? 1 : 0;
    if (unusual > allowed) return {};
    allowed -= unusual;
  }
  return usual;
}

}  // namespace

template <class Rows>
Fusion::Fusion(const Rows& table, std::span<const uint32_t> scored, bool all, size_t rows, size_t entry_bytes) {
  std::vector<uint32_t> features(scored.begin(), scored.end());
  if (all) {
    std::vector<uint8_t> taken(table.schema().categorical().size());
    for (const uint32_t feature : scored) taken[feature] = 1;
    for (uint32_t feature = 0; feature < taken.size(); ++feature) {
      if (taken[feature] == 0) features.push_back(feature);
    }
  }
  members.reserve(features.size());
  if (const std::vector<uint8_t> usual = usual_values(first_block(table), features.size()); !usual.empty()) {
    sparse = true;
    entries = kBlankEntry + 1;
    groups.reserve(usual.size());
    for (uint32_t i = 0; i < usual.size(); ++i) {
      members.push_back({table.schema().categorical()[i], radix_of(table, i), usual[i], 1});
      groups.push_back({i, i + 1, static_cast<uint32_t>(entries), false});
      entries += members.back().radix;
    }
    for (const uint32_t feature : scored) groups[feature].scored = true;
    scored_groups = scored.empty() ? 0 : groups.size();
    scored_entries = scored.empty() ? kBlankEntry + 1 : entries;
    return;
  }
  const uint32_t limit = group_limit(table, features, rows, entry_bytes);
  add_groups(table, scored, limit, *this);
  scored_groups = groups.size();
  scored_entries = entries;
  add_groups(table, std::span(features).subspan(scored.size()), limit, *this);
}

Fusion::Fusion(const Table& table, std::span<const uint32_t> features, uint32_t limit) {
  add_groups(table, features, limit, *this);
  scored_groups = groups.size();
  scored_entries = entries;
}

template Fusion::Fusion(const Table&, std::span<const uint32_t>, bool, size_t, size_t);
template Fusion::Fusion(const Block&, std::span<const uint32_t>, bool, size_t, size_t);

}  // namespace sortal
