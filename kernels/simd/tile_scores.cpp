#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/simd/tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/tile_scores.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/simd/turn-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Middle = hn::CappedTag<float, 8>;
using Wide = hn::CappedTag<float, 16>;

template <size_t kWidth>
void fuse_strip(const Fusion& fusion, const Fusion::Group& group, size_t lanes, const int32_t* entries,
                int32_t* strip) {
  const hn::CappedTag<int32_t, kWidth> d;
  int32_t* table = strip + group.first_entry * kWidth;
  if (!group.scored) return static_cast<void>(std::fill_n(table, fusion.members[group.first_member].radix * kWidth, 0));
  for (size_t lane = 0; lane < kWidth; lane += hn::Lanes(d)) hn::Store(hn::Zero(d), d, table + lane);
  for (size_t index = group.first_member; index < group.end_member; ++index) {
    const Fusion::Member& member = fusion.members[index];
    const size_t size = member.place * kWidth;
    for (size_t code = member.radix; code-- > 0;) {
      const int32_t* scores = entries + (member.feature.slot + code) * lanes;
      for (size_t i = 0; i < size; i += kWidth) {
        for (size_t lane = 0; lane < kWidth; lane += hn::Lanes(d))
          hn::Store(hn::Load(d, table + i + lane) + hn::LoadU(d, scores + lane), d, table + code * size + i + lane);
      }
    }
  }
  // Sums may wrap round on the way, and still end right.
  for (size_t lane = 0; fusion.sparse && lane < kWidth; lane += hn::Lanes(d)) {
    const Fusion::Member& member = fusion.members[group.first_member];
    const auto usual = hn::Load(d, table + member.usual * kWidth + lane);
    int32_t* all_usual = strip + Fusion::kUsualEntry * kWidth + lane;
    hn::Store(hn::Load(d, all_usual) + usual, d, all_usual);
    for (size_t i = lane; i < member.radix * kWidth; i += kWidth)
      hn::Store(hn::Load(d, table + i) - usual, d, table + i);
  }
}

// A piece is one group of one strip.
void fuse_entries_for(const Fusion& fusion, size_t first, size_t end, size_t lanes, const int32_t* entries,
                      int32_t* fused) {
  const auto fuse = lanes == 4 ? fuse_strip<4> : lanes == 8 ? fuse_strip<8> : fuse_strip<kStrip>;
  for (size_t piece = first; piece < end; ++piece) {
    const size_t lane = piece / fusion.scored_groups * kStrip;
    fuse(fusion, fusion.groups[piece % fusion.scored_groups], lanes, entries + lane,
         fused + strip_place(lane, fusion.scored_entries));
  }
}

// Looks up the first kWidth classes of a strip, and leaves their [row][kStrip] scores, without the base. The
// strip is kPacking times narrower than the offsets assume.
template <size_t kWidth, uint32_t kPacking = 1>
HWY_NOINLINE void look_up(const Tile& tile, const int32_t* strip, float unit, float* out) {
  const hn::CappedTag<int32_t, kWidth> whole;
  const hn::RebindToFloat<decltype(whole)> d;
  constexpr size_t kLanes = hn::MaxLanes(d);
  constexpr size_t kVectors = kWidth / kLanes;
  constexpr size_t kRows = std::max<size_t>(8 / kVectors, 1);
  const size_t groups = tile.scored_lookups;
  for (size_t row = 0; row < kTileRows; row += kRows) {
    hn::Vec<decltype(whole)> sums[kRows * kVectors];
    for (auto& sum : sums) sum = hn::Zero(whole);
    const uint32_t* offsets = tile.offsets.data() + row;
    for (size_t group = 0; group < groups; ++group, offsets += kOffsetStride) {
      HWY_UNROLL(8)
      for (size_t i = 0; i < kRows * kVectors; ++i)
        sums[i] += hn::Load(whole, strip + offsets[i / kVectors] / kPacking + i % kVectors * kLanes);
    }
    HWY_UNROLL(8)
    for (size_t i = 0; i < kRows * kVectors; ++i)
      hn::Store(hn::ConvertTo(d, sums[i]) * hn::Set(d, unit), d,
                out + (row + i / kVectors) * kStrip + i % kVectors * kLanes);
  }
}

// Sets [class][row] scores to [row][class] ones plus before(class, row), in whole chunks of classes.
template <class Before>
HWY_INLINE void turn_scores(const float* by_row, size_t stride, size_t classes, float* scores, Before before) {
  const Middle d;
  for (size_t k = 0; k < classes; k += kChunk) {
    for (size_t row = 0; row < kTileRows; row += hn::Lanes(d)) {
      hn::Vec<Middle> four[kChunk];
      load_turned(
          d, [&](size_t lane) { return by_row + (row + lane) * stride + k; }, four);
      for (size_t i = 0; i < kChunk; ++i)
        hn::Store(four[i] + before(k + i, row), d, scores + (k + i) * kTileRows + row);
    }
  }
}

void score_look_ups(Tile& tile, const ClassTables& tables, const int32_t* fused, const int32_t* last_strip) {
  for (size_t first = 0; first < tile.classes; first += kStrip) {
    const size_t classes = std::min(kStrip, tile.classes - first);
    float* scores = &tile.scores[first * kTileRows];
    const float* base = &tables.base[first];
    if (tile.scored_lookups == 0) {
      for (size_t k = 0; k < (classes + kChunk - 1) / kChunk * kChunk; ++k)
        std::fill_n(scores + k * kTileRows, kTileRows, base[k]);
      continue;
    }
    HWY_ALIGN float by_row[kTileRows * kStrip];
    const auto unit = static_cast<float>(tables.unit);
    if (first > 0 && classes <= 8) {
      (classes <= 4 ? look_up<4, 4> : look_up<8, 2>)(tile, last_strip, unit, by_row);
    } else {
      const auto look = classes <= 4 ? look_up<4> : classes <= 8 ? look_up<8> : look_up<kStrip>;
      look(tile, fused + strip_place(first, tile.fusion->scored_entries), unit, by_row);
    }
    turn_scores(by_row, kStrip, classes, scores,
                [base](size_t k, size_t /*row*/) HWY_ATTR { return hn::Set(Middle(), base[k]); });
  }
}

HWY_INLINE const float* cells_of(const Tile& tile, const ClassTables::RealTerm& term) {
  return tile.block->cells<float>(tile.block->schema().real()[term.feature].offset) + tile.start;
}

// One bit for each row of a tile whose cell is not missing.
HWY_INLINE uint64_t known_rows(const float* cells) {
  const Wide d;
  uint64_t bits = 0;
  for (size_t row = 0; row < kTileRows; row += hn::Lanes(d)) {
    uint8_t bytes[8] = {};
    const auto z = hn::LoadU(d, cells + row);
    hn::StoreMaskBits(d, z == z, bytes);  // NOLINT(misc-redundant-expression)
    bits |= (uint64_t{bytes[0]} | uint64_t{bytes[1]} << 8) << row;
    hwy::Prefetch(cells + kTileRows + row);
  }
  return bits;
}

template <class V>
HWY_INLINE V term_score(bool squared, V z, V slope, V shift, V constant) {
  const V line = hn::MulAdd(z, slope, shift);
  return squared ? hn::NegMulAdd(line, line, constant) : line + constant;
}

template <size_t kWidth>
void add_known_cells(Tile& tile, const ClassTables::RealTerm& term) {
  const hn::CappedTag<float, kWidth> d;
  const float* cells = cells_of(tile, term);
  const float* slope = term.slope.data();
  const float* shift = term.shift.data();
  const float* constant = term.constant.data();
  const size_t classes = tile.classes;
  const bool squared = term.squared;
  for (uint64_t rows = known_rows(cells) & tile.all_rows(); rows != 0; rows &= rows - 1) {
    const size_t row = std::countr_zero(rows);
    const auto z = hn::Set(d, cells[row]);
    float* scores = &tile.by_row[row * tile.lanes];
    for (size_t k = 0; k < classes; k += hn::Lanes(d)) {
      const auto score =
          term_score(squared, z, hn::LoadU(d, slope + k), hn::LoadU(d, shift + k), hn::LoadU(d, constant + k));
      hn::Store(hn::Load(d, scores + k) + score, d, scores + k);
    }
  }
}

void score_by_row(Tile& tile, const ClassTables& tables) {
  bool any = false;
  const auto begin = [&] {
    if (!any) std::fill_n(tile.by_row.data(), tile.lanes * kTileRows, 0.0F);
    any = true;
  };
  for (const ClassTables::RealTerm& term : tables.real) {
    if (!term.mostly_missing) continue;
    begin();
    (tile.lanes == 4 ? add_known_cells<4> : tile.lanes == 8 ? add_known_cells<8> : add_known_cells<kStrip>)(tile, term);
  }
  for (const auto& scorer : tables.scorers) {
    if (scorer->by_class()) continue;
    begin();
    scorer->add(*tile.block, tile.start, tile.rows, tile.lanes, tile.by_row.data());
  }
  if (!any) return;
  float* scores = tile.scores.data();
  turn_scores(tile.by_row.data(), tile.lanes, tile.classes, scores,
              [scores](size_t k, size_t row) HWY_ATTR { return hn::Load(Middle(), scores + k * kTileRows + row); });
}

struct TermOfTile {
  const float *cells, *slope, *shift, *constant;
  bool squared, complete;
};

void add_terms(std::span<const TermOfTile> terms, size_t classes, float* scores) {
  const Wide d;
  constexpr size_t kLanes = hn::MaxLanes(d);
  constexpr size_t kVectors = std::min<size_t>(kTileRows / kLanes, 8);
  for (size_t at = 0; at < classes * kTileRows; at += kVectors * kLanes) {
    const size_t k = at / kTileRows;
    hn::Vec<Wide> sums[kVectors];
    for (size_t i = 0; i < kVectors; ++i) sums[i] = hn::Load(d, scores + at + i * kLanes);
    for (const TermOfTile& term : terms) {
      const auto slope = hn::Set(d, term.slope[k]);
      const auto shift = hn::Set(d, term.shift[k]);
      const auto constant = hn::Set(d, term.constant[k]);
      const float* cells = term.cells + at % kTileRows;
      const auto add = [&](bool squared, bool complete) HWY_ATTR {
        HWY_UNROLL(8)
        for (size_t i = 0; i < kVectors; ++i) {
          const auto z = hn::LoadU(d, cells + i * kLanes);
          const auto score = term_score(squared, z, slope, shift, constant);
          sums[i] += complete ? score : hn::IfThenZeroElse(hn::IsNaN(z), score);
        }
      };
      !term.squared ? add(false, false) : term.complete ? add(true, true) : add(true, false);
    }
    for (size_t i = 0; i < kVectors; ++i) hn::Store(sums[i], d, scores + at + i * kLanes);
  }
}

void score_terms(Tile& tile, const ClassTables& tables) {
  constexpr size_t kAtOnce = 32;  // Their cells stay in the nearest cache for all the classes.
  TermOfTile terms[kAtOnce];
  size_t count = 0;
  for (const ClassTables::RealTerm& term : tables.real) {
    if (term.mostly_missing) continue;
    const float* cells = cells_of(tile, term);
    terms[count++] = {cells,        term.slope.data(),      term.shift.data(), term.constant.data(),
                      term.squared, ~known_rows(cells) == 0};
    if (count == kAtOnce) add_terms(terms, tile.classes, tile.scores.data());
    count %= kAtOnce;
  }
  if (count > 0) add_terms({terms, count}, tile.classes, tile.scores.data());
}

void score_tile_for(Tile& tile, const ClassTables& tables, const int32_t* fused, const int32_t* last_strip) {
  score_look_ups(tile, tables, fused, last_strip);
  score_by_row(tile, tables);
  score_terms(tile, tables);
  for (const auto& scorer : tables.scorers) {
    if (scorer->by_class()) scorer->add(*tile.block, tile.start, tile.rows, tile.lanes, tile.scores.data());
  }
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(fuse_entries_for);
HWY_EXPORT(score_tile_for);

void fuse_entries(const Fusion& fusion, size_t lanes, const int32_t* entries, int32_t* fused, const Workers& workers) {
  if (fusion.scored_groups == 0) return;
  for (size_t lane = 0; fusion.sparse && lane < lanes; lane += kStrip)
    std::fill_n(fused + strip_place(lane, fusion.scored_entries), (Fusion::kBlankEntry + 1) * strip_width(lanes), 0);
  // All groups of a sparse fusion's strip add to one entry.
  const size_t run = fusion.sparse ? fusion.scored_groups : 1;
  const size_t pieces = fusion.scored_groups * (lanes / strip_width(lanes));
  workers.for_items(fusion.scored_entries * lanes / 4).for_runs(pieces / run, [&](size_t first, size_t end) {
    HWY_DYNAMIC_DISPATCH(fuse_entries_for)(fusion, first * run, end * run, lanes, entries, fused);
  });
}

Buffer<int32_t> pack_last_strip(const Fusion& fusion, size_t classes, const int32_t* fused) {
  const size_t first = (classes - 1) / kStrip * kStrip;
  const size_t width = lanes_for(classes - first);
  if (first == 0 || width == kStrip || fusion.scored_groups == 0) return Buffer<int32_t>(0);
  Buffer<int32_t> packed(fusion.scored_entries * width);
  const int32_t* strip = fused + strip_place(first, fusion.scored_entries);
  for (size_t lane = 0; lane < width; lane += kChunk) {
    for (size_t entry = 0; entry < fusion.scored_entries; ++entry)
      std::copy_n(strip + entry * kStrip + lane, kChunk, &packed[entry * width + lane]);
  }
  return packed;
}

void score_tile(Tile& tile, const ClassTables& tables, const int32_t* fused, const int32_t* last_strip) {
  HWY_DYNAMIC_DISPATCH(score_tile_for)(tile, tables, fused, last_strip);
}

}  // namespace sortal
#endif
