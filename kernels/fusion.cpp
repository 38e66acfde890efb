#include "kernels/fusion.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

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
      fusion.members.push_back({table.schema().categorical()[feature], radix_of(table, feature), size});
      size *= fusion.members.back().radix;
      list = size > 255 ? 0 : std::min(list, limit / size);
    }
    fusion.groups.push_back(
        {first, static_cast<uint32_t>(fusion.members.size()), static_cast<uint32_t>(fusion.entries)});
    fusion.entries += size;
  }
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
  const uint32_t limit = group_limit(table, features, rows, entry_bytes);
  add_groups(table, scored, limit, *this);
  scored_groups = groups.size();
  scored_entries = entries;
  add_groups(table, std::span(features).subspan(scored.size()), limit, *this);
}

template Fusion::Fusion(const Table&, std::span<const uint32_t>, bool, size_t, size_t);
template Fusion::Fusion(const Block&, std::span<const uint32_t>, bool, size_t, size_t);

}  // namespace sortal
