#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/simd/tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/tile_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/simd/turn-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, kChunk>;
using Steps = hn::RebindToUnsigned<Doubles>;
using Vector = hn::Vec<Doubles>;
using Layout = TileSums::Layout;
constexpr size_t kLanes = hn::MaxLanes(Doubles());

// Groups are taken a few at a time, so that their sums stay in the first-level cache for a whole tile.
constexpr size_t kGroupsAtOnce = 8;

HWY_INLINE void add_to(double* sums, Vector addend) {
  hn::StoreU(hn::LoadU(Doubles(), sums) + addend, Doubles(), sums);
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

void add_entries(const Layout& sums, const Tile& tile, std::span<const TileWeight> pairs) {
  double* const all = sums.entries;
  const size_t size = sums.fusion->entries;
  for_each_entry(
      tile.offsets.data(), tile.lookups, pairs.size(), [&](size_t i) { return pairs[i].row; },
      [&](size_t i) {
        return [entries = all + strip_place(pairs[i].label, size), weight = pairs[i].weight](uint32_t offset) {
          entries[offset] += weight;
        };
      });
}

// The categorical sums and the masses of a dense tile, for one chunk of classes.
void add_chunk(const Layout& sums, const Tile& tile, size_t first, const double* scales) {
  const Doubles d;
  uint8_t rows[kTileRows];
  size_t count = 0;
  const uint64_t* live = &tile.live[first];
  for (uint64_t left = live[0] | live[1] | live[2] | live[3]; left != 0; left &= left - 1)
    rows[count++] = static_cast<uint8_t>(std::countr_zero(left));
  if (count == 0) return;
  const float* odds = &tile.odds[first * kTileRows];
  const float* const classes[] = {odds, odds + kTileRows, odds + 2 * kTileRows, odds + 3 * kTileRows};
  HWY_ALIGN double shares[kTileRows * kChunk];
  const Vector grid = hn::Set(d, sums.counts_grid);
  turn_to_doubles(classes, kTileRows, shares, kChunk,
                  [&](size_t row, Vector values) HWY_ATTR { return (values * hn::Set(d, scales[row]) + grid) - grid; });
  for (size_t i = 0; i < kChunk; i += kLanes) {
    Vector masses[2] = {hn::Zero(d), hn::Zero(d)};
    for (size_t row = 0; row < kTileRows; row += 2) {
      for (size_t odd = 0; odd < 2; ++odd) masses[odd] += hn::Load(d, shares + (row + odd) * kChunk + i);
    }
    add_to(sums.masses + first + i, masses[0] + masses[1]);
    double* const entries = sums.entries + strip_place(first + i, sums.fusion->entries);
    for_each_entry(
        tile.offsets.data(), tile.lookups, count, [&](size_t at) { return rows[at]; },
        [&](size_t at) HWY_ATTR {
          return [entries, share = hn::Load(d, shares + size_t{rows[at]} * kChunk + i)](uint32_t offset)
                     HWY_ATTR { add_to(entries + offset, share); };
        });
  }
}

// One class's sums of kWidth real features, held in registers. With kGaps, cells may be missing.
template <size_t kWidth, bool kGaps>
class RealSums {
 public:
  HWY_INLINE RealSums(const Layout& sums, size_t k, size_t first)
      : steps_(sums.steps + 2 * k * sums.reals + first), gaps_(sums.gaps + k * sums.reals + first), reals_(sums.reals) {
    for (size_t i = 0; i < kVectors; ++i) {
      linear_[i] = hn::LoadU(Steps(), steps_ + i * kLanes);
      squares_[i] = hn::LoadU(Steps(), steps_ + reals_ + i * kLanes);
      missing_[i] = kGaps ? hn::LoadU(Doubles(), gaps_ + i * kLanes) : hn::Zero(Doubles());
    }
  }

  HWY_INLINE void add(const double* cells, const Vector* grids, double share) {
    const Vector weight = hn::Set(Doubles(), share);
    for (size_t i = 0; i < kVectors; ++i) {
      Vector z = hn::Load(Doubles(), cells + i * kLanes);
      if constexpr (kGaps) {
        missing_[i] += hn::IfThenElseZero(hn::IsNaN(z), weight);
        z = hn::IfThenZeroElse(hn::IsNaN(z), z);
      }
      linear_[i] += hn::BitCast(Steps(), weight * z + grids[i]);
      squares_[i] += hn::BitCast(Steps(), weight * z * z + grids[i]);
    }
  }

  HWY_INLINE void store() const {
    for (size_t i = 0; i < kVectors; ++i) {
      hn::StoreU(linear_[i], Steps(), steps_ + i * kLanes);
      hn::StoreU(squares_[i], Steps(), steps_ + reals_ + i * kLanes);
      if constexpr (kGaps) hn::StoreU(missing_[i], Doubles(), gaps_ + i * kLanes);
    }
  }

 private:
  static constexpr size_t kVectors = kWidth / kLanes;
  uint64_t* steps_;
  double* gaps_;
  size_t reals_;
  hn::Vec<Steps> linear_[kVectors], squares_[kVectors];
  Vector missing_[kVectors];
};

constexpr size_t kRealsAtOnce = 2 * kChunk;

// `cells` is [row][kRealsAtOnce]. With `ends`, the pairs are taken class by class.
template <size_t kWidth, bool kGaps>
void add_some_reals(const Layout& layout, size_t first, const double* cells, std::span<const TileWeight> pairs,
                    std::span<const uint32_t> ends) {
  const Layout sums = layout;  // A copy that no store below can change.
  Vector grids[kWidth / kLanes];
  for (size_t i = 0; i < kWidth / kLanes; ++i) grids[i] = hn::LoadU(Doubles(), sums.grids + first + i * kLanes);
  for (size_t at = 0; ends.empty() && at < pairs.size(); ++at) {
    RealSums<kWidth, kGaps> own(sums, pairs[at].label, first);
    own.add(cells + pairs[at].row * kRealsAtOnce, grids, pairs[at].weight);
    own.store();
  }
  for (size_t at = 0; !ends.empty() && at < pairs.size();) {
    RealSums<kWidth, kGaps> own(sums, pairs[at].label, first);
    for (const size_t end = ends[pairs[at].label]; at < end; ++at)
      own.add(cells + pairs[at].row * kRealsAtOnce, grids, pairs[at].weight);
    own.store();
  }
}

void add_reals(const Layout& sums, const Tile& tile, std::span<const TileWeight> pairs,
               std::span<const uint32_t> ends) {
  static constexpr float kZeros[kTileRows] = {};
  const std::vector<RealFeature>& features = sums.schema->real();
  for (size_t first = 0; first < sums.reals; first += kRealsAtOnce) {
    const size_t width = std::min(kRealsAtOnce, sums.reals - first);
    const float* columns[kRealsAtOnce] = {};
    for (size_t i = 0; i < width; ++i)
      columns[i] =
          first + i < features.size() ? tile.block->cells<float>(features[first + i].offset) + tile.start : kZeros;
    HWY_ALIGN double cells[kTileRows * kRealsAtOnce];
    auto missing = hn::FirstN(Doubles(), 0);
    for (size_t i = 0; i < width; i += kChunk) {
      turn_to_doubles(columns + i, kTileRows, cells + i, kRealsAtOnce, [&](size_t /*row*/, Vector values) HWY_ATTR {
        missing = hn::Or(missing, hn::IsNaN(values));
        return values;
      });
    }
    const bool gaps = !hn::AllFalse(Doubles(), missing);
    const auto add = width == kChunk
                         ? (gaps ? add_some_reals<kChunk, true> : add_some_reals<kChunk, false>)
                         : (gaps ? add_some_reals<kRealsAtOnce, true> : add_some_reals<kRealsAtOnce, false>);
    add(sums, first, cells, pairs, ends);
  }
}

void add_whole_for(const Layout& sums, Tile& tile, const Label* labels, bool listed) {
  TileWeight rows[kTileRows];
  for (uint32_t row = 0; row < tile.rows; ++row) {
    rows[row] = {Rounding::to_grid(tile.block->weight(tile.start + row), sums.counts_grid), row, labels[row]};
    sums.masses[labels[row]] += rows[row].weight;
  }
  add_entries(sums, tile, {rows, tile.rows});
  for (size_t row = 0; row < tile.rows && sums.reals > 0; ++row) ++sums.terms[labels[row]];
  add_reals(sums, tile, {rows, tile.rows}, {});
  if (!listed) return;
  std::fill(tile.live.begin(), tile.live.end(), 0);
  for (size_t row = 0; row < tile.rows; ++row) tile.live[labels[row]] |= uint64_t{rows[row].weight != 0} << row;
  list_live(tile);
  for (size_t i = 0; i < tile.pair_count(); ++i) tile.weights[i] = rows[tile.pairs[i] % kTileRows];
}

std::span<const TileWeight> weigh_pairs(Tile& tile, const double* scales, double grid) {
  if (tile.dense) list_live(tile);
  const size_t count = tile.pair_count();
  const uint32_t* pairs = tile.pairs.data();
  const float* odds = tile.dense ? tile.odds.data() : tile.pair_odds.data();
  TileWeight* weights = tile.weights.data();
  const bool dense = tile.dense;
  for (size_t i = 0; i < count; ++i) {
    const uint32_t pair = pairs[i];
    const uint32_t row = pair % kTileRows;
    weights[i] = {Rounding::to_grid(odds[dense ? pair : i] * scales[row], grid), row,
                  static_cast<Label>(pair / kTileRows)};
  }
  return {weights, count};
}

// From running totals, since a loop for each class would mostly be guessed wrong.
void add_masses(const Layout& sums, const Tile& tile, std::span<const TileWeight> pairs) {
  constexpr size_t kBatch = 1024;
  double totals[kBatch + 1];
  totals[0] = 0;
  for (size_t first = 0; first < pairs.size(); first += kBatch) {
    const size_t count = std::min(kBatch, pairs.size() - first);
    double total = 0;
    for (size_t i = 0; i < count; ++i) totals[i + 1] = total += pairs[first + i].weight;
    double before = 0;
    for (size_t k = pairs[first].label, last = pairs[first + count - 1].label; k <= last; ++k) {
      const double after = totals[std::min(tile.ends[k] - first, count)];
      sums.masses[k] += after - before;
      before = after;
    }
  }
}

void add_fractions_for(const Layout& sums, Tile& tile, bool listed) {
  constexpr size_t kPairsForALoop = 6;  // With fewer in the usual class, ending a loop costs more than it saves.
  double scales[kTileRows] = {};
  for (size_t row = 0; row < tile.rows; ++row) scales[row] = tile.block->weight(tile.start + row) / tile.odds_sum[row];
  for (size_t first = 0; tile.dense && first < tile.classes; first += kChunk) add_chunk(sums, tile, first, scales);
  if (tile.dense && sums.reals == 0 && !listed) return;
  const std::span<const TileWeight> pairs = weigh_pairs(tile, scales, sums.counts_grid);
  if (!tile.dense) {
    add_masses(sums, tile, pairs);
    add_entries(sums, tile, pairs);
  }
  if (sums.reals == 0) return;
  for (size_t k = 0; k < tile.classes; ++k) sums.terms[k] += std::popcount(tile.live[k]);
  add_reals(sums, tile, pairs, pairs.size() > kPairsForALoop * tile.classes ? tile.ends : std::span<const uint32_t>());
}

// Takes the members off a group one at a time, the last first, adding each one's counts to the statistics.
// `table` is the group's part of the strip that begins at class `first`.
void fold_group(const Layout& sums, const Fusion::Group& group, size_t first, double* table, Statistics& statistics) {
  const Doubles d;
  const size_t width = strip_width(sums.lanes);
  const size_t classes = std::min(statistics.classes() - first, width);
  const size_t slots = statistics.slots();
  double* out = statistics.of(first).data();
  for (size_t index = group.end_member; index-- > group.first_member;) {
    const Fusion::Member& member = sums.fusion->members[index];
    const size_t size = member.place * width;
    for (size_t lane = 0; lane < classes; lane += kLanes) {
      const auto add_to_slot = [&](size_t slot, Vector counts) HWY_ATTR {
        HWY_ALIGN double each[kChunk] = {};
        hn::Store(counts, d, each);
        for (size_t k = lane; k < std::min(classes, lane + kLanes); ++k) out[k * slots + slot] += each[k - lane];
      };
      Vector seen = hn::Zero(d);
      for (size_t code = 0; code < member.radix; ++code) {
        Vector counts = hn::Zero(d);
        for (size_t i = lane; i < size; i += width) {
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
void fill_usual_value(const Layout& sums, const Fusion::Member& member, size_t first, double* table) {
  const Doubles d;
  const size_t width = strip_width(sums.lanes);
  for (size_t lane = 0; lane < width; lane += kLanes) {
    Vector rest = hn::LoadU(d, sums.masses + first + lane);
    for (size_t code = 0; code < member.radix; ++code) rest -= hn::Load(d, table + code * width + lane);
    hn::Store(rest, d, table + member.usual * width + lane);
  }
}

void fold_pieces_for(std::span<const Layout> all, size_t first_piece, size_t end_piece, Statistics& statistics) {
  const Fusion& fusion = *all[0].fusion;
  const size_t width = strip_width(all[0].lanes);
  for (size_t piece = first_piece; piece < end_piece; ++piece) {
    const Fusion::Group& group = fusion.groups[piece % fusion.groups.size()];
    const Fusion::Member& last = fusion.members[group.end_member - 1];
    const size_t first = piece / fusion.groups.size() * kStrip;
    const size_t place = strip_place(first, fusion.entries) + group.first_entry * width;
    double* table = all[0].entries + place;
    for (const Layout& sums : all) {
      if (fusion.sparse) fill_usual_value(sums, last, first, sums.entries + place);
      for (size_t i = 0; &sums != all.data() && i < size_t{last.place} * last.radix * width; i += kLanes)
        add_to(table + i, hn::Load(Doubles(), sums.entries + place + i));
    }
    fold_group(all[0], group, first, table, statistics);
  }
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(add_whole_for);
HWY_EXPORT(add_fractions_for);
HWY_EXPORT(fold_pieces_for);

TileSums::TileSums(const Schema& schema, const Fusion& fusion, size_t lanes, const Rounding& rounding)
    : layout_{&schema, &fusion, rounding.counts, lanes, (schema.real().size() + kChunk - 1) / kChunk * kChunk},
      memory_((fusion.entries + 1) * lanes + (lanes + 1) * layout_.reals),
      steps_((2 * layout_.reals + 1) * lanes) {
  layout_.entries = memory_.data();
  layout_.masses = layout_.entries + fusion.entries * lanes;
  layout_.gaps = layout_.masses + lanes;
  layout_.grids = layout_.gaps + lanes * layout_.reals;
  layout_.steps = steps_.data();
  layout_.terms = layout_.steps + 2 * layout_.reals * lanes;
  std::fill(layout_.entries, layout_.grids + layout_.reals, 0.0);
  std::copy(rounding.real.begin(), rounding.real.end(), layout_.grids);
}

void TileSums::add_whole(Tile& tile, const Label* labels, bool listed) {
  HWY_DYNAMIC_DISPATCH(add_whole_for)(layout_, tile, labels, listed);
}

void TileSums::add_fractions(Tile& tile, bool listed) {
  HWY_DYNAMIC_DISPATCH(add_fractions_for)(layout_, tile, listed);
}

void TileSums::fold_pieces(std::span<TileSums* const> all, size_t first, size_t end, Statistics& statistics) {
  std::vector<Layout> layouts;
  layouts.reserve(all.size());
  for (const TileSums* sums : all) layouts.push_back(sums->layout_);
  if (!all.empty()) HWY_DYNAMIC_DISPATCH(fold_pieces_for)(layouts, first, end, statistics);
}

void TileSums::fold_rest(size_t k, std::span<double> sums) const {
  const std::vector<RealFeature>& features = layout_.schema->real();
  sums[0] += layout_.masses[k];
  for (size_t i = 0; i < features.size() && layout_.terms[k] > 0; ++i) {
    const double grid = layout_.grids[i];
    const auto grid_bits = std::bit_cast<uint64_t>(grid);
    const double step = std::bit_cast<double>(grid_bits + 1) - grid;
    sums[features[i].slot] += layout_.masses[k] - layout_.gaps[k * layout_.reals + i];
    for (size_t power = 0; power < 2; ++power) {
      const uint64_t steps = layout_.steps[(2 * k + power) * layout_.reals + i] - layout_.terms[k] * grid_bits;
      sums[features[i].slot + 1 + power] += step * static_cast<double>(static_cast<int64_t>(steps));
    }
  }
}

}  // namespace sortal
#endif
