#include <algorithm>
#include <cmath>

#include "kernels/simd/tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/tile_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, kChunk>;
using Vector = hn::Vec<Doubles>;
using Reals = hn::CappedTag<double, 8>;

// Groups are taken a few at a time, so that their sums stay in the first-level cache for a whole tile.
constexpr size_t kGroupsAtOnce = 8;

template <class D = Doubles>
HWY_INLINE void add_to(double* sums, hn::Vec<D> addend) {
  hn::Store(hn::Load(D(), sums) + addend, D(), sums);
}

template <class V>
HWY_INLINE V on_grid(V value, V grid) {
  return (value + grid) - grid;
}

// Calls add_for(item)(offset) with the entry of each item's row in each group.
template <size_t kGroups = kGroupsAtOnce, class RowOf, class Add>
HWY_INLINE void for_each_entry(const uint32_t* offsets, size_t groups, size_t items, RowOf row_of, Add add_for) {
  for (; groups >= kGroups; groups -= kGroups, offsets += kGroups * kOffsetStride) {
    for (size_t item = 0; item < items; ++item) {
      const uint32_t* own = offsets + row_of(item);
      const auto add = add_for(item);
      HWY_UNROLL(8)
      for (size_t group = 0; group < kGroups; ++group) add(own[group * kOffsetStride]);
    }
  }
  if constexpr (kGroups > 1) for_each_entry<kGroups / 2>(offsets, groups, items, row_of, add_for);
}

// Real features lie in the lanes, so the tile's cells are first turned row by row.
void load_numbers(const TileSums::Layout& sums, const Tile& tile) {
  const size_t reals = sums.reals;
  double* numbers = sums.numbers;
  for (const RealFeature& feature : sums.schema->real()) {
    const float* cells = tile.block->cells<float>(feature.offset) + tile.start;
    HWY_UNROLL(8)
    for (size_t row = 0; row < kTileRows; ++row) numbers[row * reals] = cells[row];
    ++numbers;
  }
}

HWY_INLINE void add_numbers(const TileSums::Layout& sums, size_t row, size_t k, double share) {
  const Reals d;
  const size_t reals = sums.reals;
  double* real = sums.real + 3 * k * reals;
  for (size_t i = 0; i < reals; i += hn::Lanes(d)) {
    const auto cells = hn::Load(d, sums.numbers + row * reals + i);
    const auto z = hn::IfThenZeroElse(hn::IsNaN(cells), cells);
    const auto weight = hn::IfThenZeroElse(hn::IsNaN(cells), hn::Set(d, share));
    const auto grid = hn::Load(d, sums.grids + i);
    add_to<Reals>(real + i, weight);
    add_to<Reals>(real + reals + i, on_grid(weight * z, grid));
    add_to<Reals>(real + 2 * reals + i, on_grid(weight * z * z, grid));
  }
}

void add_whole_for(const TileSums::Layout& layout, const Tile& tile, const Label* labels) {
  const TileSums::Layout sums = layout;  // A copy that no store below can change.
  const size_t rows = tile.rows;
  double weights[kTileRows];
  for (size_t row = 0; row < rows; ++row)
    weights[row] = Rounding::to_grid(tile.block->weight(tile.start + row), sums.counts_grid);
  for (size_t row = 0; row < rows; ++row) sums.masses[labels[row]] += weights[row];
  for_each_entry(
      tile.offsets.data(), tile.lookups, rows, [](size_t row) { return row; },
      [&](size_t row) {
        return [entries = sums.entries + labels[row], weight = weights[row]](uint32_t offset) {
          entries[offset] += weight;
        };
      });
  if (sums.reals == 0) return;
  load_numbers(sums, tile);
  for (size_t row = 0; row < rows; ++row) add_numbers(sums, row, labels[row], weights[row]);
}

// Adds shares[chunk][class in it] for each of the chunks.
HWY_INLINE void add_shares(const TileSums::Layout& sums, const Tile& tile, const Tile::Chunk* chunks, size_t count,
                           const double* shares) {
  const Doubles d;
  for (size_t i = 0; i < kChunk; i += hn::Lanes(d)) {
    for (size_t chunk = 0; chunk < count; ++chunk)
      add_to(sums.masses + chunks[chunk].first_class + i, hn::Load(d, shares + chunk * kChunk + i));
    for_each_entry(
        tile.offsets.data(), tile.lookups, count, [&](size_t chunk) { return chunks[chunk].row; },
        [&](size_t chunk) HWY_ATTR {
          return [entries = sums.entries + chunks[chunk].first_class + i,
                  share = hn::Load(d, shares + chunk * kChunk + i)](uint32_t offset)
                     HWY_ATTR { add_to(entries + offset, share); };
        });
  }
  if (sums.reals == 0) return;
  uint16_t live[kTileRows * 2 * kChunk];
  size_t lives = 0;
  for (size_t i = 0; i < count * kChunk; ++i) {
    live[lives] = static_cast<uint16_t>(i);
    lives += shares[i] != 0 ? 1 : 0;
  }
  for (const size_t i : std::span(live, lives))
    add_numbers(sums, chunks[i / kChunk].row, chunks[i / kChunk].first_class + i % kChunk, shares[i]);
}

void add_fractions_for(const TileSums::Layout& layout, const Tile& tile) {
  constexpr size_t kBatch = 2 * kTileRows;
  const TileSums::Layout sums = layout;
  const Doubles d;
  const hn::Rebind<float, Doubles> floats;
  double scales[kTileRows];
  for (size_t row = 0; row < tile.rows; ++row) scales[row] = tile.block->weight(tile.start + row) / tile.odds_sum[row];
  if (sums.reals > 0) load_numbers(sums, tile);
  for (size_t start = 0; start < tile.chunk_count; start += kBatch) {
    const size_t count = std::min(kBatch, tile.chunk_count - start);
    const Tile::Chunk* chunks = &tile.chunks[start];
    const float* odds = &tile.odds[start * kChunk];
    HWY_ALIGN double shares[kBatch * kChunk];
    for (size_t i = 0; i < count * kChunk; i += hn::Lanes(d)) {
      const Vector share = hn::PromoteTo(d, hn::Load(floats, odds + i)) * hn::Set(d, scales[chunks[i / kChunk].row]);
      hn::Store(on_grid(share, hn::Set(d, sums.counts_grid)), d, shares + i);
    }
    add_shares(sums, tile, chunks, count, shares);
  }
}

// Takes the members off a group one at a time, the last first, adding each one's counts to the statistics.
void fold_group(const TileSums::Layout& sums, const Fusion::Group& group, Statistics& statistics) {
  const Doubles d;
  const size_t lanes = sums.lanes;
  const size_t classes = statistics.classes();
  const size_t slots = statistics.slots();
  double* table = sums.entries + group.first_entry * lanes;
  double* out = statistics.values().data();
  for (size_t index = group.end_member; index-- > group.first_member;) {
    const Fusion::Member& member = sums.fusion->members[index];
    const size_t size = member.place * lanes;
    for (size_t lane = 0; lane < classes; lane += hn::Lanes(d)) {
      const auto add_to_slot = [&](size_t slot, Vector counts) HWY_ATTR {
        HWY_ALIGN double each[kChunk] = {};
        hn::Store(counts, d, each);
        for (size_t k = lane; k < std::min(classes, lane + hn::Lanes(d)); ++k) out[k * slots + slot] += each[k - lane];
      };
      Vector seen = hn::Zero(d);
      for (size_t code = 0; code < member.radix; ++code) {
        Vector counts = hn::Zero(d);
        for (size_t i = lane; i < size; i += lanes) {
          const Vector entry = hn::Load(d, table + code * size + i);
          counts += entry;
          if (code > 0) add_to(table + i, entry);
        }
        if (code == member.feature.values) continue;
        seen += counts;
        add_to_slot(member.feature.slot + code, counts);
      }
      add_to_slot(member.feature.slot + member.feature.values, seen);
    }
  }
}

// The usual value of a feature has what its other values leave.
void fill_usual_value(const TileSums::Layout& sums, const Fusion::Group& group) {
  const Doubles d;
  const Fusion::Member& member = sums.fusion->members[group.first_member];
  double* table = sums.entries + group.first_entry * sums.lanes;
  for (size_t lane = 0; lane < sums.lanes; lane += hn::Lanes(d)) {
    Vector rest = hn::Load(d, sums.masses + lane);
    for (size_t code = 0; code < member.radix; ++code) rest -= hn::Load(d, table + code * sums.lanes + lane);
    hn::Store(rest, d, table + member.usual * sums.lanes + lane);
  }
}

void fold_groups_for(const TileSums::Layout& sums, size_t first, size_t end, Statistics& statistics) {
  for (const Fusion::Group& group : std::span(sums.fusion->groups).subspan(first, end - first)) {
    if (sums.fusion->sparse) fill_usual_value(sums, group);
    fold_group(sums, group, statistics);
  }
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(add_whole_for);
HWY_EXPORT(add_fractions_for);
HWY_EXPORT(fold_groups_for);

namespace {

constexpr size_t whole_vectors(size_t doubles) { return (doubles + 7) / 8 * 8; }

}  // namespace

TileSums::TileSums(const Schema& schema, const Fusion& fusion, size_t lanes, const Rounding& rounding)
    : layout_{&schema, &fusion, rounding.counts, lanes,   whole_vectors(schema.real().size()),
              nullptr, nullptr, nullptr,         nullptr, nullptr},
      memory_((3 * lanes + 1 + kTileRows) * layout_.reals + (fusion.entries + 1) * lanes) {
  layout_.real = memory_.data();
  layout_.grids = layout_.real + 3 * lanes * layout_.reals;
  layout_.numbers = layout_.grids + layout_.reals;
  layout_.entries = layout_.numbers + kTileRows * layout_.reals;
  layout_.masses = layout_.entries + fusion.entries * lanes;
  std::fill(layout_.real, layout_.masses + lanes, 0.0);
  std::copy(rounding.real.begin(), rounding.real.end(), layout_.grids);
}

void TileSums::add_whole(const Tile& tile, const Label* labels) {
  HWY_DYNAMIC_DISPATCH(add_whole_for)(layout_, tile, labels);
}

void TileSums::add_fractions(const Tile& tile) { HWY_DYNAMIC_DISPATCH(add_fractions_for)(layout_, tile); }

void TileSums::fold_groups(size_t first, size_t end, Statistics& statistics) {
  HWY_DYNAMIC_DISPATCH(fold_groups_for)(layout_, first, end, statistics);
}

void TileSums::fold_rest(Statistics& statistics) const {
  const std::vector<RealFeature>& features = layout_.schema->real();
  for (size_t k = 0; k < statistics.classes(); ++k) {
    const std::span<double> out = statistics.of(k);
    out[0] += layout_.masses[k];
    for (size_t i = 0; i < 3 * features.size(); ++i)
      out[features[i / 3].slot + i % 3] += layout_.real[(3 * k + i % 3) * layout_.reals + i / 3];
  }
}

}  // namespace sortal
#endif
