#include "kernels/screen.h"

#include <algorithm>
#include <bit>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/screen.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kHalf = kTileRows / 2;
using Words = hn::CappedTag<uint16_t, kHalf>;

#if HWY_TARGET == HWY_SCALAR
bool can_screen() { return false; }
void estimate(const Screen& /*screen*/, const Tile& /*tile*/, RoughCosts& /*rough*/) {}
#else
bool can_screen() { return true; }

using Bytes = hn::Repartition<uint8_t, Words>;

void fuse_bytes(const Screen& screen, const Tile& tile, uint8_t* out) {
  const Words words;
  const Bytes bytes;
  constexpr size_t kLanes = hn::MaxLanes(bytes);
  const uint8_t* first = tile.block->cells<uint8_t>(0) + tile.start;
  const size_t stride = tile.block->cells<uint8_t>(1) - tile.block->cells<uint8_t>(0);
  const Fusion::Member* members = screen.fusion.members.data();
  for (const Fusion::Group& group : screen.fusion.groups) {
    hn::Vec<Words> sums[kTileRows / kLanes];
    for (auto& sum : sums) sum = hn::Zero(words);
    for (const Fusion::Member& member : std::span(members + group.first_member, members + group.end_member)) {
      const uint8_t* codes = first + member.feature.offset * stride;
      fetch_ahead(codes);
      // No product reaches 16, so two bytes can be multiplied as one word.
      for (size_t v = 0; v < std::size(sums); ++v)
        sums[v] += hn::BitCast(words, hn::LoadU(bytes, codes + v * kLanes)) * hn::Set(words, member.place);
    }
    for (size_t v = 0; v < std::size(sums); ++v) hn::Store(hn::BitCast(bytes, sums[v]), bytes, out + v * kLanes);
    out += kTileRows;
  }
}

// Two rows' bytes are added as one word, and the odd row's also alone, which tells the two sums apart at the end.
void estimate(const Screen& screen, const Tile& tile, RoughCosts& rough) {
  const Words words;
  const Bytes bytes;
  const size_t groups = screen.fusion.groups.size();
  fuse_bytes(screen, tile, rough.codes.data());
  for (size_t at = 0; at < kHalf; at += hn::Lanes(words)) {
    auto least_even = hn::Set(words, UINT16_MAX);
    auto least_odd = least_even;
    const uint8_t* table = screen.costs.data();
    for (size_t first = 0; first < screen.chunks * kChunk; first += kChunk) {
      hn::Vec<Words> both[kChunk];
      hn::Vec<Words> odd[kChunk];
      for (size_t k = 0; k < kChunk; ++k) both[k] = odd[k] = hn::Zero(words);
      const uint8_t* codes = rough.codes.data() + 2 * at;
      for (size_t group = 0; group < groups; ++group, codes += kTileRows, table += kChunk * Screen::kEntries) {
        const auto entries = hn::Load(bytes, codes);
        HWY_UNROLL(4)
        for (size_t k = 0; k < kChunk; ++k) {
          const auto costs =
              hn::BitCast(words, hn::TableLookupBytes(hn::LoadDup128(bytes, table + k * Screen::kEntries), entries));
          both[k] += costs;
          odd[k] += hn::ShiftRight<8>(costs);
        }
      }
      HWY_UNROLL(4)
      for (size_t k = 0; k < kChunk; ++k) {
        const auto base = hn::Set(words, screen.base_costs[first + k]);
        const auto even_cost = both[k] - hn::ShiftLeft<8>(odd[k]) + base;
        uint16_t* out = &rough.costs[(first + k) * kTileRows + at];
        hn::Store(even_cost, words, out);
        hn::Store(odd[k] + base, words, out + kHalf);
        least_even = hn::Min(least_even, even_cost);
        least_odd = hn::Min(least_odd, odd[k] + base);
      }
    }
    hn::Store(least_even + hn::Set(words, screen.slack), words, &rough.limits[at]);
    hn::Store(least_odd + hn::Set(words, screen.slack), words, &rough.limits[kHalf + at]);
  }
}
#endif

HWY_INLINE size_t row_at(size_t place) { return place % kHalf * 2 + place / kHalf; }

HWY_INLINE uint64_t bits_of(hn::Mask<Words> mask) {
  uint8_t bytes[8] = {};
  hn::StoreMaskBits(Words(), mask, bytes);
  return uint64_t{bytes[0]} | uint64_t{bytes[1]} << 8 | uint64_t{bytes[2]} << 16 | uint64_t{bytes[3]} << 24;
}

template <size_t kLanes>
Label exact_best(const Screen& screen, const Tile& tile, size_t row) {
  const hn::CappedTag<int32_t, kLanes> whole;
  const hn::RebindToFloat<decltype(whole)> d;
  const ClassTables& tables = *screen.tables;
  const uint8_t* first = tile.block->cells<uint8_t>(0) + tile.start + row;
  const size_t stride = tile.block->cells<uint8_t>(1) - tile.block->cells<uint8_t>(0);
  float top = ClassTables::kNever;
  size_t best = 0;
  for (size_t lane = 0; lane < tables.classes; lane += hn::Lanes(d)) {
    auto sums = hn::Zero(whole);
    for (const Fusion::Member& member : screen.fusion.members) {
      sums += hn::LoadU(
          whole, &tables.entries[(member.feature.slot + first[member.feature.offset * stride]) * tables.lanes + lane]);
    }
    const auto scores =
        hn::ConvertTo(d, sums) * hn::Set(d, static_cast<float>(tables.unit)) + hn::LoadU(d, &tables.base[lane]);
    const auto tops = hn::MaxOfLanes(d, scores);
    if (hn::GetLane(tops) <= top) continue;
    top = hn::GetLane(tops);
    best = lane + hn::FindKnownFirstTrue(d, scores == tops);
  }
  return static_cast<Label>(best);
}

void screen_best_for(const Screen& screen, RoughCosts& rough, Tile& tile) {
  estimate(screen, tile, rough);
  const Words words;
  HWY_ALIGN uint16_t winners[kTileRows];
  uint64_t doubtful = 0;
  for (size_t at = 0; at < kTileRows; at += hn::Lanes(words)) {
    const auto beyond = hn::Load(words, &rough.limits[at]) + hn::Set(words, 1);
    auto candidates = hn::Zero(words);
    auto winner = hn::Zero(words);
    for (size_t k = 0; k < screen.tables->classes; ++k) {
      const auto near = hn::Load(words, &rough.costs[k * kTileRows + at]) < beyond;
      candidates -= hn::VecFromMask(words, near);
      winner = hn::IfThenElse(near, hn::Set(words, k), winner);
    }
    hn::Store(winner, words, winners + at);
    doubtful |= bits_of(candidates != hn::Set(words, 1)) << at;
  }
  for (size_t at = 0; at < kHalf; at += hn::Lanes(words)) {
    hn::StoreInterleaved2(hn::Load(words, winners + at), hn::Load(words, winners + kHalf + at), words,
                          &tile.best[2 * at]);
  }
  for (; doubtful != 0; doubtful &= doubtful - 1) {
    const size_t row = row_at(std::countr_zero(doubtful));
    tile.best[row] =
        screen.tables->lanes < 16 ? exact_best<kChunk>(screen, tile, row) : exact_best<16>(screen, tile, row);
  }
}

bool list_near_chunks(const Screen& screen, const RoughCosts& rough, Tile& tile) {
  const Words words;
  // A chunk scored alone costs about as much as two whole vectors of classes do in the usual way.
  const size_t most = kTileRows * (tile.lanes / 48 + 1);
  size_t count = 0;
  for (size_t first = 0; first < screen.chunks * kChunk && count <= most; first += kChunk) {
    uint64_t near = 0;
    for (size_t at = 0; at < kTileRows; at += hn::Lanes(words)) {
      auto least = hn::Load(words, &rough.costs[first * kTileRows + at]);
      for (size_t k = 1; k < kChunk; ++k)
        least = hn::Min(least, hn::Load(words, &rough.costs[(first + k) * kTileRows + at]));
      near |= bits_of(hn::Not(least > hn::Load(words, &rough.limits[at]))) << at;
    }
    for (; near != 0; near &= near - 1) {
      const size_t row = row_at(std::countr_zero(near));
      tile.chunks[count] = {static_cast<uint16_t>(row), static_cast<Label>(first)};
      count += row < tile.rows ? 1 : 0;
    }
  }
  tile.chunk_count = count;
  return count <= most;
}

bool screen_chunks_for(const Screen& screen, RoughCosts& rough, const int32_t* fused, Tile& tile) {
  estimate(screen, tile, rough);
  if (!list_near_chunks(screen, rough, tile)) return false;
  const hn::CappedTag<int32_t, kChunk> whole;
  const hn::RebindToFloat<decltype(whole)> d;
  const ClassTables& tables = *screen.tables;
  const size_t lookups = tile.scored_lookups;
  tile.top.fill(ClassTables::kNever);
  for (size_t chunk = 0; chunk < tile.chunk_count; ++chunk) {
    const auto [row, first] = tile.chunks[chunk];
    const uint32_t* offsets = &tile.offsets[row];
    auto sums = hn::Zero(whole);
    HWY_UNROLL(4)
    for (size_t i = 0; i < lookups; ++i) sums += hn::Load(whole, fused + first + offsets[i * kOffsetStride]);
    const auto scores =
        hn::ConvertTo(d, sums) * hn::Set(d, static_cast<float>(tables.unit)) + hn::LoadU(d, &tables.base[first]);
    hn::Store(scores, d, &tile.odds[chunk * kChunk]);
  }
  for (size_t chunk = 0; chunk < tile.chunk_count; ++chunk) {
    const auto [row, first] = tile.chunks[chunk];
    const auto scores = hn::Load(d, &tile.odds[chunk * kChunk]);
    const auto tops = hn::MaxOfLanes(d, scores);
    const auto best = static_cast<Label>(first + hn::FindKnownFirstTrue(d, scores == tops));
    tile.best[row] = hn::GetLane(tops) > tile.top[row] ? best : tile.best[row];
    tile.top[row] = std::max(tile.top[row], hn::GetLane(tops));
  }
  for (size_t chunk = 0; chunk < tile.chunk_count; ++chunk) {
    float* odds = &tile.odds[chunk * kChunk];
    hn::Store(hn::Load(d, odds) - hn::Set(d, tile.top[tile.chunks[chunk].row]), d, odds);
  }
  return true;
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(can_screen);
HWY_EXPORT(screen_best_for);
HWY_EXPORT(screen_chunks_for);

namespace {

// [entry][lane]: how far each class is below the best for that entry, in the tables' unit.
std::vector<int32_t> shortfalls(const Fusion& fusion, const ClassTables& tables) {
  Buffer<int32_t> fused(fusion.entries * tables.lanes);
  fuse_entries(fusion, tables.lanes, tables.entries.data(), fused.data());
  std::vector<int32_t> below(fusion.entries * tables.lanes);
  for (size_t entry = 0; entry < below.size(); entry += tables.lanes) {
    const int32_t top = *std::max_element(&fused[entry], &fused[entry] + tables.classes);
    for (size_t k = 0; k < tables.classes; ++k) below[entry + k] = top - fused[entry + k];
  }
  return below;
}

}  // namespace

std::optional<Screen> Screen::of(const Table& table, const ClassTables& tables, float reach) {
  constexpr size_t kLeastRows = 4096;  // Fewer do not repay making the byte tables.
  constexpr size_t kMostGroups = 128;
  constexpr double kLeastStep = 1.0 / 256;
  const auto fits = [&](uint32_t feature) {
    return table.schema().categorical()[feature].values + (table.has_missing(feature) ? 1 : 0) <= kEntries;
  };
  if (table.rows() < kLeastRows || tables.features.empty() || !tables.real.empty() || tables.extra ||
      !std::all_of(tables.features.begin(), tables.features.end(), fits) || !HWY_DYNAMIC_DISPATCH(can_screen)()) {
    return {};
  }
  Screen screen{&tables, Fusion(table, tables.features, kEntries), (tables.classes + kChunk - 1) / kChunk};
  const std::vector<Fusion::Group>& groups = screen.fusion.groups;
  if (groups.size() > kMostGroups) return {};
  const std::vector<int32_t> below = shortfalls(screen.fusion, tables);
  const double step = std::max(*std::max_element(below.begin(), below.end()) * tables.unit / UINT8_MAX, kLeastStep);
  const double steps_a_unit = tables.unit / step;

  screen.costs.resize(screen.chunks * groups.size() * kChunk * kEntries);
  for (size_t group = 0; group < groups.size(); ++group) {
    const size_t first = groups[group].first_entry;
    const size_t end = group + 1 < groups.size() ? groups[group + 1].first_entry : screen.fusion.entries;
    for (size_t k = 0; k < tables.classes; ++k) {
      uint8_t* costs = &screen.costs[((k / kChunk * groups.size() + group) * kChunk + k % kChunk) * kEntries];
      for (size_t entry = first; entry < end; ++entry)
        costs[entry - first] = static_cast<uint8_t>(std::lrint(below[entry * tables.lanes + k] * steps_a_unit));
    }
  }
  // With these bounds, no sum comes near the cost of a padding class.
  constexpr double kMostSteps = 15000;
  screen.base_costs.assign(screen.chunks * kChunk, UINT16_MAX);
  const float top = *std::max_element(tables.base.begin(), tables.base.end());
  for (size_t k = 0; k < tables.classes; ++k) {
    if ((top - tables.base[k]) / step > kMostSteps) return {};
    screen.base_costs[k] = static_cast<uint16_t>(std::lrint((top - tables.base[k]) / step));
  }
  // Each cost is off by at most half a step, in the best class and in its rival. The rest is for the floats.
  screen.slack = static_cast<uint16_t>((reach + 0.01) / step + static_cast<double>(groups.size() + 2));
  return screen;
}

void screen_best(const Screen& screen, RoughCosts& rough, Tile& tile) {
  HWY_DYNAMIC_DISPATCH(screen_best_for)(screen, rough, tile);
}

bool screen_chunks(const Screen& screen, RoughCosts& rough, const int32_t* fused, Tile& tile) {
  return HWY_DYNAMIC_DISPATCH(screen_chunks_for)(screen, rough, fused, tile);
}

}  // namespace sortal
#endif
