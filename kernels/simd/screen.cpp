#include "kernels/simd/screen.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/screen.cpp"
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

void fuse_bytes(const Screen& screen, const Tile& tile, uint8_t* HWY_RESTRICT out) {
  const Words words;
  const Bytes bytes;
  constexpr size_t kLanes = hn::MaxLanes(bytes);
  const uint8_t* first = tile.block->cells<uint8_t>(0) + tile.start;
  const size_t stride = tile.block->cells<uint8_t>(1) - tile.block->cells<uint8_t>(0);
  const Fusion::Member* member = screen.fusion.members.data();
  for (const Fusion::Group& group : screen.fusion.groups) {
    const auto codes = [&](size_t v) HWY_ATTR {
      const uint8_t* cells = first + member->feature.offset * stride;
      if (v == 0) fetch_ahead(cells);
      return hn::BitCast(words, hn::LoadU(bytes, cells + v * kLanes));
    };
    const Fusion::Member* end = member + (group.end_member - group.first_member);
    hn::Vec<Words> sums[kTileRows / kLanes];
    for (size_t v = 0; v < std::size(sums); ++v) sums[v] = codes(v);
    while (++member < end) {
      // No product reaches 16, so two bytes can be multiplied as one word.
      for (size_t v = 0; v < std::size(sums); ++v) sums[v] += codes(v) * hn::Set(words, member->place);
    }
    for (size_t v = 0; v < std::size(sums); ++v) hn::Store(hn::BitCast(bytes, sums[v]), bytes, out + v * kLanes);
    out += kTileRows;
  }
}

// Two rows' bytes are added as one word, and the odd row's also alone, which tells the two sums apart at the end.
void estimate(const Screen& screen, const Tile& tile, RoughCosts& rough) {
  const Words words;
  const Bytes bytes;
  constexpr size_t kBundle = Screen::kBundle;
  const size_t bundles = screen.bundles;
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
      for (size_t bundle = 0; bundle < bundles; ++bundle, codes += kBundle * kTileRows) {
        hn::Vec<Bytes> entries[kBundle];
        for (size_t i = 0; i < kBundle; ++i) entries[i] = hn::Load(bytes, codes + i * kTileRows);
        HWY_UNROLL(4)
        for (size_t k = 0; k < kChunk; ++k) {
          auto sum = hn::Zero(bytes);
          HWY_UNROLL(4)
          for (size_t i = 0; i < kBundle; ++i, table += Screen::kEntries)
            sum += hn::TableLookupBytes(hn::LoadDup128(bytes, table), entries[i]);
          both[k] += hn::BitCast(words, sum);
          odd[k] += hn::ShiftRight<8>(hn::BitCast(words, sum));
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
Label exact_best(const Screen& screen, const RoughCosts& rough, size_t row) {
  const hn::CappedTag<int32_t, kLanes> whole;
  const hn::RebindToFloat<decltype(whole)> d;
  const ClassTables& tables = *screen.tables;
  float top = ClassTables::kNever;
  size_t best = 0;
  for (size_t lane = 0; lane < tables.classes; lane += hn::Lanes(d)) {
    auto sums = hn::Zero(whole);
    const int32_t* table = screen.exact.data() + strip_place(lane, screen.fusion.entries);
    const size_t lanes = strip_width(tables.lanes);
    const uint8_t* code = &rough.codes[row];
    HWY_UNROLL(4)
    for (const Fusion::Group& group : screen.fusion.groups) {
      sums += hn::Load(whole, table + (group.first_entry + *code) * lanes);
      code += kTileRows;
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
    // Each class that is not ruled out adds a mark and its number, so a sum with one mark names the winner.
    constexpr uint16_t kMark = 0x4000;
    static_assert(kMaxClasses <= kMark);
    const auto beyond = hn::Load(words, &rough.limits[at]) + hn::Set(words, 1);
    const uint16_t* costs = &rough.costs[at];
    auto marked = hn::Set(words, kMark);
    auto sum = hn::Zero(words);
    for (size_t chunk = screen.chunks; chunk > 0; --chunk) {
      HWY_UNROLL(4)
      for (size_t k = 0; k < kChunk; ++k, costs += kTileRows, marked += hn::Set(words, 1))
        sum = hn::SaturatedAdd(sum, hn::IfThenElseZero(hn::Load(words, costs) < beyond, marked));
    }
    hn::Store(sum - hn::Set(words, kMark), words, winners + at);
    doubtful |= bits_of(hn::ShiftRight<14>(sum) != hn::Set(words, 1)) << at;
  }
  for (size_t at = 0; at < kHalf; at += hn::Lanes(words)) {
    hn::StoreInterleaved2(hn::Load(words, winners + at), hn::Load(words, winners + kHalf + at), words,
                          &tile.best[2 * at]);
  }
  for (; doubtful != 0; doubtful &= doubtful - 1) {
    const size_t row = row_at(std::countr_zero(doubtful));
    tile.best[row] =
        screen.tables->lanes < 16 ? exact_best<kChunk>(screen, rough, row) : exact_best<16>(screen, rough, row);
  }
}

// Returns their number, or 0 if there are too many.
size_t list_near_chunks(const Screen& screen, RoughCosts& rough, const Tile& tile) {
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
      rough.near[count] = {static_cast<uint16_t>(row), static_cast<Label>(first)};
      count += row < tile.rows ? 1 : 0;
    }
  }
  return count <= most ? count : 0;
}

bool screen_chunks_for(const Screen& screen, RoughCosts& rough, const int32_t* fused, Tile& tile) {
  estimate(screen, tile, rough);
  const size_t count = list_near_chunks(screen, rough, tile);
  if (count == 0) return false;
  const hn::CappedTag<int32_t, kChunk> whole;
  const hn::RebindToFloat<decltype(whole)> d;
  const ClassTables& tables = *screen.tables;
  const size_t lookups = tile.scored_lookups;
  tile.top.fill(ClassTables::kNever);
  std::fill(tile.live.begin(), tile.live.end(), 0);
  for (size_t chunk = 0; chunk < count; ++chunk) {
    const auto [row, first] = rough.near[chunk];
    const uint32_t* offsets = &tile.offsets[row];
    const int32_t* table = fused + strip_place(first, tile.fusion->scored_entries);
    auto sums = hn::Zero(whole);
    HWY_UNROLL(4)
    for (size_t i = 0; i < lookups; ++i) sums += hn::Load(whole, table + offsets[i * kOffsetStride]);
    const auto scores =
        hn::ConvertTo(d, sums) * hn::Set(d, static_cast<float>(tables.unit)) + hn::LoadU(d, &tables.base[first]);
    hn::Store(scores, d, &rough.scores[chunk * kChunk]);
  }
  for (size_t chunk = 0; chunk < count; ++chunk) {
    const auto [row, first] = rough.near[chunk];
    const auto scores = hn::Load(d, &rough.scores[chunk * kChunk]);
    const auto tops = hn::MaxOfLanes(d, scores);
    const auto best = static_cast<Label>(first + hn::FindKnownFirstTrue(d, scores == tops));
    tile.best[row] = hn::GetLane(tops) > tile.top[row] ? best : tile.best[row];
    tile.top[row] = std::max(tile.top[row], hn::GetLane(tops));
  }
  for (size_t chunk = 0; chunk < count; ++chunk) {
    const auto [row, first] = rough.near[chunk];
    const float least = tile.top[row] - screen.reach;
    for (size_t i = 0; i < kChunk; ++i) {
      const float score = tile.scores[(first + i) * kTileRows + row] = rough.scores[chunk * kChunk + i];
      tile.live[first + i] |= uint64_t{score >= least} << row;
    }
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

// How far each class is below the best for each entry of a group, in the tables' unit.
class Shortfalls {
 public:
  Shortfalls(const Screen& screen, size_t group) : least(screen.tables->classes, INT32_MAX), most(least.size()) {
    const std::vector<Fusion::Group>& groups = screen.fusion.groups;
    const size_t end = group + 1 < groups.size() ? groups[group + 1].first_entry : screen.fusion.entries;
    const size_t classes = least.size();
    entries = end - groups[group].first_entry;
    below.resize(entries * classes);
    const size_t width = strip_width(screen.tables->lanes);
    std::vector<int32_t> all(screen.tables->lanes);
    const int32_t* scores = all.data();
    for (size_t entry = 0; entry < entries; ++entry) {
      for (size_t k = 0; k < classes; k += width)
        std::copy_n(&screen.exact[strip_place(k, screen.fusion.entries) + (groups[group].first_entry + entry) * width],
                    width, &all[k]);
      const int32_t top =
          std::reduce(scores, scores + classes, INT32_MIN, [](int32_t a, int32_t b) { return std::max(a, b); });
      for (size_t k = 0; k < classes; ++k) {
        below[entry * classes + k] = top - scores[k];
        least[k] = std::min(least[k], top - scores[k]);
        most[k] = std::max(most[k], top - scores[k]);
      }
    }
  }
  Shortfalls() = default;

  size_t entries = 0;
  std::vector<int32_t> below;        // [entry][class]
  std::vector<int32_t> least, most;  // [class]
};

// The widest range of a class's shortfall over a bundle.
double widest_range(std::span<const Shortfalls> groups) {
  double widest = 0;
  for (size_t first = 0; first < groups.size(); first += Screen::kBundle) {
    for (size_t k = 0; k < groups[0].least.size(); ++k) {
      double range = 0;
      for (const Shortfalls& group : groups.subspan(first, std::min(Screen::kBundle, groups.size() - first)))
        range += group.most[k] - group.least[k];
      widest = std::max(widest, range);
    }
  }
  return widest;
}

void fill_costs(Screen& screen, size_t group, const Shortfalls& shortfalls, double steps_a_unit) {
  const size_t classes = screen.tables->classes;
  for (size_t k = 0; k < classes; ++k) {
    const size_t bundle = (k / kChunk * screen.bundles + group / Screen::kBundle) * kChunk + k % kChunk;
    uint8_t* costs = &screen.costs[(bundle * Screen::kBundle + group % Screen::kBundle) * Screen::kEntries];
    for (size_t entry = 0; entry < shortfalls.entries; ++entry) {
      costs[entry] = static_cast<uint8_t>(
          std::lrint((shortfalls.below[entry * classes + k] - shortfalls.least[k]) * steps_a_unit));
    }
  }
}

}  // namespace

std::optional<Screen> Screen::of(const Table& table, const ClassTables& tables, float reach, const Workers& workers) {
  constexpr size_t kLeastRows = 4096;  // Fewer do not repay making the byte tables.
  constexpr size_t kMostGroups = 128;
  constexpr double kLeastStep = 1.0 / 256;
  const auto fits = [&](uint32_t feature) {
    return table.schema().categorical()[feature].values + (table.has_missing(feature) ? 1 : 0) <= kEntries;
  };
  if (table.rows() < kLeastRows || tables.features.empty() || !tables.real.empty() || !tables.scorers.empty() ||
      !std::all_of(tables.features.begin(), tables.features.end(), fits) || !HWY_DYNAMIC_DISPATCH(can_screen)()) {
    return {};
  }
  Fusion fusion(table, tables.features, kEntries);
  const size_t groups = fusion.groups.size();
  if (groups > kMostGroups) return {};
  Buffer<int32_t> exact(fusion.entries * tables.lanes);
  fuse_entries(fusion, tables.lanes, tables.entries.data(), exact.data(), workers);
  Screen screen{&tables, std::move(fusion), (tables.classes + kChunk - 1) / kChunk, (groups + kBundle - 1) / kBundle,
                std::move(exact)};
  const Workers crew = workers.for_items(screen.fusion.entries * tables.classes * 4);
  std::vector<Shortfalls> shortfalls(groups);
  crew.loop(groups, crew.count, [&](size_t group, int) { shortfalls[group] = {screen, group}; });
  // Rounding may add half a step for each group of a bundle.
  const double step = std::max(widest_range(shortfalls) * tables.unit / (UINT8_MAX - kBundle / 2.0), kLeastStep);
  screen.costs.resize(screen.chunks * kChunk * screen.bundles * kBundle * kEntries);
  crew.loop(screen.bundles, crew.count, [&](size_t bundle, int) {
    for (size_t group = bundle * kBundle; group < std::min(groups, (bundle + 1) * kBundle); ++group)
      fill_costs(screen, group, shortfalls[group], tables.unit / step);
  });

  std::vector<double> base(tables.classes);
  for (size_t k = 0; k < base.size(); ++k) {
    base[k] = -tables.base[k];
    for (const Shortfalls& group : shortfalls) base[k] += group.least[k] * tables.unit;
  }
  // With these bounds, no sum comes near the cost of a padding class.
  constexpr double kMostSteps = 15000;
  screen.base_costs.assign(screen.chunks * kChunk, UINT16_MAX);
  const double least = *std::min_element(base.begin(), base.end());
  for (size_t k = 0; k < base.size(); ++k) {
    if ((base[k] - least) / step > kMostSteps) return {};
    screen.base_costs[k] = static_cast<uint16_t>(std::lrint((base[k] - least) / step));
  }
  // Each cost is off by at most half a step, in the best class and in its rival. The rest is for the floats.
  screen.reach = reach;
  screen.slack = static_cast<uint16_t>((reach + 0.01) / step + static_cast<double>(groups + 2));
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
