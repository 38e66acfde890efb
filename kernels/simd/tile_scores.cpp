#include <algorithm>
#include <bit>
#include <type_traits>

#include "kernels/simd/tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/tile_scores.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Narrow = hn::CappedTag<float, 4>;
using Middle = hn::CappedTag<float, 8>;
using Wide = hn::CappedTag<float, 16>;

// The instance of a kernel for the widest vector that the lanes fill.
// NOLINTBEGIN(bugprone-macro-parentheses): the name of a template cannot stand in parentheses.
#define SORTAL_FOR_LANES(lanes, kernel) ((lanes) == 4 ? kernel<Narrow> : (lanes) == 8 ? kernel<Middle> : kernel<Wide>)
// NOLINTEND(bugprone-macro-parentheses)

template <class D>
void fuse_with(const Fusion& fusion, size_t first, size_t end, size_t lanes, const int32_t* entries, int32_t* fused) {
  const hn::RebindToSigned<D> d;
  for (size_t number = first; number < end; ++number) {
    const Fusion::Group& group = fusion.groups[number];
    int32_t* table = fused + group.first_entry * lanes;
    if (!group.scored) {
      std::fill_n(table, fusion.members[group.first_member].radix * lanes, 0);
      continue;
    }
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
    // Sums may wrap round on the way, and still end right.
    for (size_t lane = 0; fusion.sparse && lane < lanes; lane += hn::Lanes(d)) {
      const Fusion::Member& member = fusion.members[group.first_member];
      const auto usual = hn::Load(d, table + member.usual * lanes + lane);
      int32_t* all_usual = fused + Fusion::kUsualEntry * lanes + lane;
      hn::Store(hn::Load(d, all_usual) + usual, d, all_usual);
      for (size_t i = lane; i < member.radix * lanes; i += lanes)
        hn::Store(hn::Load(d, table + i) - usual, d, table + i);
    }
  }
}

void fuse_entries_for(const Fusion& fusion, size_t first, size_t end, size_t lanes, const int32_t* entries,
                      int32_t* fused) {
  SORTAL_FOR_LANES(lanes, fuse_with)(fusion, first, end, lanes, entries, fused);
}

// Scores kVectors vectors of classes, from `lane` on, for kRows rows at a time.
template <class D, size_t kRows, size_t kVectors>
HWY_NOINLINE void score_lanes(Tile& tile, const ClassTables& tables, const int32_t* fused, size_t lane) {
  const D d;
  const hn::RebindToSigned<D> whole;
  constexpr size_t kLanes = hn::MaxLanes(d);
  const auto unit = hn::Set(d, static_cast<float>(tables.unit));
  const size_t groups = tile.scored_lookups;
  const size_t lanes = tile.lanes;
  const float* base = tables.base.data() + lane;
  fused += lane;
  for (size_t row = 0; row < tile.rows; row += kRows) {
    hn::Vec<decltype(whole)> sums[kRows * kVectors];
    for (auto& sum : sums) sum = hn::Zero(whole);
    const uint32_t* offsets = tile.offsets.data() + row;
    for (size_t group = 0; group < groups; ++group, offsets += kOffsetStride) {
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
  if constexpr (std::is_same_v<D, Wide>) {
    for (; lane + 4 * kLanes <= tile.lanes; lane += 4 * kLanes) score_lanes<D, 2, 4>(tile, tables, fused, lane);
  }
  for (; lane + 2 * kLanes <= tile.lanes; lane += 2 * kLanes) score_lanes<D, 4, 2>(tile, tables, fused, lane);
  if (lane < tile.lanes) score_lanes<D, 8, 1>(tile, tables, fused, lane);
}

void score_tile_for(Tile& tile, const ClassTables& tables, const int32_t* fused) {
  SORTAL_FOR_LANES(tile.lanes, score_with)(tile, tables, fused);
}

// One bit for each of up to 64 scores: whether it is at least `least`.
template <class D>
HWY_INLINE uint64_t at_least(const float* scores, size_t count, float least) {
  const D d;
  uint64_t bits = 0;
  size_t lane = 0;
  do {
    uint8_t bytes[8] = {};
    hn::StoreMaskBits(d, hn::Load(d, scores + lane) >= hn::Set(d, least), bytes);
    bits |= (uint64_t{bytes[0]} | uint64_t{bytes[1]} << 8) << lane;
  } while ((lane += hn::Lanes(d)) < count);
  return bits;
}

constexpr size_t kWord = 64;

// kLanes is the number of lanes, or 0 if that is not known here.
template <class D, size_t kLanes>
void pick_best_as(Tile& tile) {
  const D d;
  const size_t lanes = kLanes == 0 ? tile.lanes : kLanes;
  const size_t rows = tile.rows;
  const float* scores = tile.scores.data();
  for (size_t row = 0; row < rows; ++row) {
    auto tops = hn::Load(d, scores + row * lanes);
    for (size_t lane = hn::Lanes(d); lane < lanes; lane += hn::Lanes(d))
      tops = hn::Max(tops, hn::Load(d, scores + row * lanes + lane));
    tile.top[row] = hn::GetLane(hn::MaxOfLanes(d, tops));
  }
  for (size_t row = 0; row < rows; ++row) {
    size_t best = 0;
    for (size_t word = (lanes + kWord - 1) / kWord; word-- > 0;) {
      const uint64_t bits =
          at_least<D>(scores + row * lanes + word * kWord, std::min(kWord, lanes - word * kWord), tile.top[row]);
      best = bits != 0 ? word * kWord + std::countr_zero(bits) : best;
    }
    tile.best[row] = static_cast<Label>(best);
  }
}

// Copies the chunks that hold a class near the best into `odds`, as differences from the best score.
template <class D, size_t kLanes>
void keep_live_chunks_as(Tile& tile, float reach) {
  const Narrow d;
  const size_t lanes = kLanes == 0 ? tile.lanes : kLanes;
  const size_t rows = tile.rows;
  const float* scores = tile.scores.data();
  float* odds = tile.odds.data();
  Tile::Chunk* chunks = tile.chunks.data();
  size_t kept = 0;
  for (size_t row = 0; row < rows; ++row, scores += lanes) {
    const float top = tile.top[row];
    for (size_t start = 0; start < lanes; start += kWord) {
      uint64_t live = lanes == kChunk ? 1 : at_least<D>(scores + start, std::min(kWord, lanes - start), top - reach);
      live |= live >> 1;
      for (live = (live | live >> 2) & 0x1111111111111111; live != 0; live &= live - 1, ++kept) {
        const size_t first = start + std::countr_zero(live);
        chunks[kept] = {static_cast<uint16_t>(row), static_cast<Label>(first)};
        for (size_t i = 0; i < kChunk; i += hn::Lanes(d))
          hn::Store(hn::Load(d, scores + first + i) - hn::Set(d, top), d, odds + kept * kChunk + i);
      }
    }
  }
  tile.chunk_count = kept;
}

// The instance of a kernel for this many lanes. The commonest numbers get loops of a fixed length.
// NOLINTBEGIN(bugprone-macro-parentheses): the name of a template cannot stand in parentheses.
#define SORTAL_FOR_COUNT(lanes, kernel) \
  ((lanes) == 4    ? kernel<Narrow, 4>  \
   : (lanes) == 8  ? kernel<Middle, 8>  \
   : (lanes) == 16 ? kernel<Wide, 16>   \
   : (lanes) == 32 ? kernel<Wide, 32>   \
                   : kernel<Wide, 0>)
// NOLINTEND(bugprone-macro-parentheses)

void pick_best_for(Tile& tile) { SORTAL_FOR_COUNT(tile.lanes, pick_best_as)(tile); }

// A row's odds are added chunk by chunk, in the same order on every target.
void weigh_classes_for(Tile& tile, float sharpness, float reach) {
  if (!tile.screened) SORTAL_FOR_COUNT(tile.lanes, keep_live_chunks_as)(tile, reach / sharpness);
  constexpr size_t kBatch = 16;
  const Wide d;
  const size_t count = tile.chunk_count;
  std::fill_n(&tile.odds[count * kChunk], (kBatch - count % kBatch) % kBatch * kChunk, 0.0F);
  tile.odds_sum.fill(0);
  tile.entropy.fill(0);
  for (size_t start = 0; start < count; start += kBatch) {
    float* odds = &tile.odds[start * kChunk];
    HWY_ALIGN float moments[kBatch * kChunk];
    for (size_t i = 0; i < kBatch * kChunk; i += hn::Lanes(d)) {
      const auto below = hn::Max(hn::Load(d, odds + i) * hn::Set(d, sharpness), hn::Set(d, -reach));
      const auto value = hn::IfThenElseZero(below > hn::Set(d, -reach), hn::Exp(d, below));
      hn::Store(value, d, odds + i);
      hn::Store(value * below, d, moments + i);
    }
    HWY_ALIGN float totals[2][kBatch];
    for (size_t i = 0; i < 2 * kBatch; i += hn::Lanes(d)) {
      hn::Vec<Wide> parts[kChunk];
      hn::LoadInterleaved4(d, (i < kBatch ? odds : moments) + i % kBatch * kChunk, parts[0], parts[1], parts[2],
                           parts[3]);
      hn::Store((parts[0] + parts[1]) + (parts[2] + parts[3]), d, &totals[i / kBatch][i % kBatch]);
    }
    for (size_t i = 0; i < std::min(kBatch, count - start); ++i) {
      const size_t row = tile.chunks[start + i].row;
      tile.odds_sum[row] += totals[0][i];
      tile.entropy[row] += totals[1][i];
    }
  }
  for (size_t row = 0; row < tile.rows; row += hn::Lanes(d)) {
    const auto sum = hn::Max(hn::LoadU(d, &tile.odds_sum[row]), hn::Set(d, 1));
    const auto log_sum = hn::Log(d, sum);
    hn::StoreU(log_sum, d, &tile.log_odds_sum[row]);
    hn::StoreU(log_sum - hn::LoadU(d, &tile.entropy[row]) / sum, d, &tile.entropy[row]);
  }
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(fuse_entries_for);
HWY_EXPORT(score_tile_for);
HWY_EXPORT(pick_best_for);
HWY_EXPORT(weigh_classes_for);

void fuse_entries(const Fusion& fusion, size_t lanes, const int32_t* entries, int32_t* fused, const Workers& workers) {
  if (fusion.sparse) std::fill_n(fused, (Fusion::kBlankEntry + 1) * lanes, 0);
  // All groups of a sparse fusion add to one entry.
  const Workers crew = workers.for_items(fusion.sparse ? 0 : fusion.scored_entries * lanes / 4);
  crew.for_runs(fusion.scored_groups, [&](size_t first, size_t end) {
    HWY_DYNAMIC_DISPATCH(fuse_entries_for)(fusion, first, end, lanes, entries, fused);
  });
}

void score_tile(Tile& tile, const ClassTables& tables, const int32_t* fused) {
  HWY_DYNAMIC_DISPATCH(score_tile_for)(tile, tables, fused);
}

void pick_best(Tile& tile) {
  if (!tile.screened) HWY_DYNAMIC_DISPATCH(pick_best_for)(tile);
}

void weigh_classes(Tile& tile, float sharpness, float reach) {
  HWY_DYNAMIC_DISPATCH(weigh_classes_for)(tile, sharpness, reach);
}

}  // namespace sortal
#endif
