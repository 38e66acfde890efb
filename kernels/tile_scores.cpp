#include "kernels/tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/tile_scores.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Narrow = hn::CappedTag<float, kChunk>;
using Wide = hn::CappedTag<float, 2 * kChunk>;

void fuse_entries_for(const Fusion& fusion, size_t lanes, const int32_t* entries, int32_t* fused) {
  const hn::RebindToSigned<Narrow> d;
  for (size_t number = 0; number < fusion.scored_groups; ++number) {
    const Fusion::Group& group = fusion.groups[number];
    int32_t* table = fused + group.first_entry * lanes;
    for (size_t lane = 0; lane < lanes; lane += hn::Lanes(d)) hn::Store(hn::Zero(d), d, table + lane);
    for (size_t index = group.first_member; index < group.end_member; ++index) {
      const Fusion::Member& member = fusion.members[index];
      const size_t size = member.place * lanes;
      for (size_t code = member.radix; code-- > 0;) {
        const int32_t* scores = entries + (member.feature.slot + code) * lanes;
        for (size_t lane = 0; lane < lanes; lane += hn::Lanes(d)) {
          const auto score = hn::LoadU(d, scores + lane);
          for (size_t i = lane; i < size; i += lanes)
            hn::Store(hn::Load(d, table + i) + score, d, table + code * size + i);
        }
      }
    }
  }
}

void find_entries_for(Tile& tile) {
  const hn::RebindToUnsigned<Wide> d;
  const hn::Rebind<uint8_t, decltype(d)> bytes;
  const hn::Rebind<uint16_t, decltype(d)> words;
  constexpr size_t kLanes = hn::MaxLanes(d);
  constexpr size_t kVectors = kTileRows / kLanes;
  const Block& block = *tile.block;
  const size_t start = tile.start;
  const auto lanes = static_cast<uint32_t>(tile.lanes);
  const Fusion::Member* members = tile.fusion->members.data();
  uint32_t* offsets = tile.offsets.data();
  for (const Fusion::Group& group : tile.fusion->groups) {
    hn::Vec<decltype(d)> sums[kVectors];
    for (auto& sum : sums) sum = hn::Set(d, group.first_entry * lanes);
    for (const Fusion::Member* member = members + group.first_member; member < members + group.end_member; ++member) {
      const auto place = hn::Set(d, member->place * lanes);
      if (HWY_UNLIKELY(member->feature.wide())) {
        const uint16_t* codes = block.cells<uint16_t>(member->feature.offset) + start;
        for (size_t v = 0; v < kVectors; ++v) sums[v] += hn::PromoteTo(d, hn::LoadU(words, codes + v * kLanes)) * place;
      } else {
        const uint8_t* codes = block.cells<uint8_t>(member->feature.offset) + start;
        hwy::Prefetch(codes + 2 * kTileRows);  // There are more streams here than the processor follows by itself.
        for (size_t v = 0; v < kVectors; ++v) sums[v] += hn::PromoteTo(d, hn::LoadU(bytes, codes + v * kLanes)) * place;
      }
    }
    for (size_t v = 0; v < kVectors; ++v) hn::Store(sums[v], d, offsets + v * kLanes);
    offsets += kTileRows;
  }
}

// Scores kVectors vectors of classes, from `lane` on, for kRows rows at a time.
template <class D, size_t kRows, size_t kVectors>
HWY_NOINLINE void score_lanes(Tile& tile, const ClassTables& tables, const int32_t* fused, size_t lane) {
  const D d;
  const hn::RebindToSigned<D> whole;
  constexpr size_t kLanes = hn::MaxLanes(d);
  const auto unit = hn::Set(d, static_cast<float>(tables.unit));
  const size_t groups = tile.fusion->scored_groups;
  const size_t lanes = tile.lanes;
  const float* base = tables.base.data() + lane;
  fused += lane;
  for (size_t row = 0; row < tile.rows; row += kRows) {
    hn::Vec<decltype(whole)> sums[kRows * kVectors];
    for (auto& sum : sums) sum = hn::Zero(whole);
    const uint32_t* offsets = tile.offsets.data() + row;
    for (size_t group = 0; group < groups; ++group, offsets += kTileRows) {
      HWY_UNROLL(8)
      for (size_t i = 0; i < kRows * kVectors; ++i)
        sums[i] += hn::Load(whole, fused + offsets[i / kVectors] + i % kVectors * kLanes);
    }
    hn::Vec<D> scores[kRows * kVectors];
    HWY_UNROLL(8)
    for (size_t i = 0; i < kRows * kVectors; ++i) {
      scores[i] = hn::ConvertTo(d, sums[i]) * unit + hn::LoadU(d, base + i % kVectors * kLanes);
    }
    for (const ClassTables::RealTerm& term : tables.real) {
      const float* cells =
          tile.block->cells<float>(tile.block->schema().real()[term.feature].offset) + tile.start + row;
      hwy::Prefetch(cells + kTileRows);
      HWY_UNROLL(8)
      for (size_t i = 0; i < kRows * kVectors; ++i) {
        const size_t at = lane + i % kVectors * kLanes;
        const auto z = hn::Set(d, cells[i / kVectors]);
        const auto line = hn::MulAdd(z, hn::LoadU(d, &term.slope[at]), hn::LoadU(d, &term.shift[at]));
        const auto constant = hn::LoadU(d, &term.constant[at]);
        const auto score = term.squared ? hn::NegMulAdd(line, line, constant) : line + constant;
        scores[i] = hn::IfThenElse(hn::IsNaN(z), scores[i], scores[i] + score);
      }
    }
    float* out = tile.scores.data() + row * lanes + lane;
    HWY_UNROLL(8)
    for (size_t i = 0; i < kRows * kVectors; ++i)
      hn::Store(scores[i], d, out + i / kVectors * lanes + i % kVectors * kLanes);
  }
}

template <class D>
void score_with(Tile& tile, const ClassTables& tables, const int32_t* fused) {
  constexpr size_t kLanes = hn::MaxLanes(D());
  size_t lane = 0;
  for (; lane + 4 * kLanes <= tile.lanes; lane += 4 * kLanes) score_lanes<D, 2, 4>(tile, tables, fused, lane);
  for (; lane + 2 * kLanes <= tile.lanes; lane += 2 * kLanes) score_lanes<D, 4, 2>(tile, tables, fused, lane);
  if (lane < tile.lanes) score_lanes<D, 8, 1>(tile, tables, fused, lane);
}

void score_tile_for(Tile& tile, const ClassTables& tables, const int32_t* fused) {
  (tile.lanes == kChunk ? score_with<Narrow> : score_with<Wide>)(tile, tables, fused);
}

template <class D>
void pick_best_with(Tile& tile) {
  const D d;
  const size_t lanes = tile.lanes;
  const size_t rows = tile.rows;
  const float* scores = tile.scores.data();
  if (lanes == hn::Lanes(d)) {
    for (size_t row = 0; row < rows; ++row) {
      const auto row_scores = hn::Load(d, scores + row * lanes);
      const auto top = hn::MaxOfLanes(d, row_scores);
      tile.top[row] = hn::GetLane(top);
      tile.best[row] = static_cast<Label>(hn::FindKnownFirstTrue(d, row_scores == top));
    }
    return;
  }
  for (size_t row = 0; row < rows; ++row, scores += lanes) {
    auto tops = hn::Load(d, scores);
    auto numbers = hn::Iota(d, 0);
    auto winners = numbers;
    for (size_t lane = hn::Lanes(d); lane < lanes; lane += hn::Lanes(d)) {
      const auto next = hn::Load(d, scores + lane);
      numbers += hn::Set(d, static_cast<float>(hn::Lanes(d)));
      winners = hn::IfThenElse(next > tops, numbers, winners);
      tops = hn::Max(tops, next);
    }
    const auto top = hn::MaxOfLanes(d, tops);
    tile.top[row] = hn::GetLane(top);
    const auto candidates = hn::IfThenElse(tops == top, winners, hn::Set(d, static_cast<float>(lanes)));
    tile.best[row] = static_cast<Label>(hn::GetLane(hn::MinOfLanes(d, candidates)));
  }
}

void pick_best_for(Tile& tile) { (tile.lanes == kChunk ? pick_best_with<Narrow> : pick_best_with<Wide>)(tile); }

// Keeps the chunks that hold a class near the best, without a branch. Returns how many there are.
size_t keep_live_chunks(Tile& tile, float sharpness) {
  const Narrow d;
  const auto faintest = hn::Set(d, kFaintestScore);
  const float* scores = tile.scores.data();
  float* log_odds = tile.log_odds.data();
  uint32_t* chunks = tile.chunks.data();
  const size_t lanes = tile.lanes;
  size_t kept = 0;
  for (size_t row = 0; row < tile.rows; ++row, scores += lanes) {
    tile.first_chunk[row] = kept;
    const auto top = hn::Set(d, tile.top[row]);
    for (size_t chunk = 0; chunk < lanes; chunk += kChunk) {
      bool live = false;
      for (size_t i = 0; i < kChunk; i += hn::Lanes(d)) {
        const auto below = hn::Max((hn::Load(d, scores + chunk + i) - top) * hn::Set(d, sharpness), faintest);
        hn::Store(below, d, log_odds + kept * kChunk + i);
        live |= !hn::AllFalse(d, below > faintest);
      }
      chunks[kept] = chunk;
      kept += live ? 1 : 0;
    }
  }
  tile.first_chunk[tile.rows] = kept;
  std::fill_n(log_odds + kept * kChunk, kChunk, 0.0F);
  return kept;
}

// Sums across classes use vectors of one chunk on AVX2 and AVX-512 alike, so both add in the same order.
void weigh_classes_for(Tile& tile, float sharpness) {
  const size_t kept = keep_live_chunks(tile, sharpness);
  const float* log_odds = tile.log_odds.data();
  float* odds = tile.odds.data();
  const Wide wide;
  for (size_t i = 0; i < kept * kChunk; i += hn::Lanes(wide)) {
    const auto below = hn::Load(wide, log_odds + i);
    hn::Store(hn::IfThenElseZero(below > hn::Set(wide, kFaintestScore), hn::Exp(wide, below)), wide, odds + i);
  }
  const Narrow d;
  for (size_t row = 0; row < tile.rows; ++row) {
    auto sum = hn::Zero(d);
    auto moment = hn::Zero(d);
    for (size_t i = tile.first_chunk[row] * kChunk; i < tile.first_chunk[row + 1] * kChunk; i += hn::Lanes(d)) {
      sum += hn::Load(d, odds + i);
      moment = hn::MulAdd(hn::Load(d, odds + i), hn::Load(d, log_odds + i), moment);
    }
    tile.odds_sum[row] = hn::GetLane(hn::SumOfLanes(d, sum));
    tile.entropy[row] = hn::GetLane(hn::SumOfLanes(d, moment));
  }
  for (size_t row = 0; row < tile.rows; row += hn::Lanes(wide)) {
    const auto sum = hn::Max(hn::LoadU(wide, &tile.odds_sum[row]), hn::Set(wide, 1));
    const auto log_sum = hn::Log(wide, sum);
    hn::StoreU(log_sum, wide, &tile.log_odds_sum[row]);
    hn::StoreU(log_sum - hn::LoadU(wide, &tile.entropy[row]) / sum, wide, &tile.entropy[row]);
  }
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(fuse_entries_for);
HWY_EXPORT(find_entries_for);
HWY_EXPORT(score_tile_for);
HWY_EXPORT(pick_best_for);
HWY_EXPORT(weigh_classes_for);

void fuse_entries(const Fusion& fusion, size_t lanes, const int32_t* entries, int32_t* fused) {
  HWY_DYNAMIC_DISPATCH(fuse_entries_for)(fusion, lanes, entries, fused);
}

void find_entries(Tile& tile) { HWY_DYNAMIC_DISPATCH(find_entries_for)(tile); }

void score_tile(Tile& tile, const ClassTables& tables, const int32_t* fused) {
  HWY_DYNAMIC_DISPATCH(score_tile_for)(tile, tables, fused);
}

void pick_best(Tile& tile) { HWY_DYNAMIC_DISPATCH(pick_best_for)(tile); }

void weigh_classes(Tile& tile, float sharpness) { HWY_DYNAMIC_DISPATCH(weigh_classes_for)(tile, sharpness); }

}  // namespace sortal
#endif
