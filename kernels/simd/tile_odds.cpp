// From a tile's scores to its memberships. A row's odds are added class by class, whether the tile is dense or not.
#include <algorithm>
#include <bit>

#include "kernels/simd/tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/tile_odds.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// It must follow highway.h.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
using Wholes = hn::RebindToSigned<Floats>;
using Vector = hn::Vec<Floats>;
constexpr size_t kLanes = hn::MaxLanes(Floats());
constexpr size_t kVectors = kTileRows / kLanes;

// For -80 <= x <= 0, within 4e-7 of the result, and in half the time of Highway's, which serves every x.
HWY_INLINE Vector exp_of_negative(Vector x) {
  const Floats d;
  const Vector rounder = hn::Set(d, 0x1.8p23F);
  const Vector shifted = hn::MulAdd(x, hn::Set(d, 1.442695041F), rounder);  // Its low bits hold the power of 2.
  const Vector rest = hn::NegMulAdd(shifted - rounder, hn::Set(d, 0.6931471806F), x);
  Vector sum = hn::Set(d, 1.0F / 720);
  for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F})
    sum = hn::MulAdd(sum, rest, hn::Set(d, term));
  return hn::BitCast(d, hn::BitCast(Wholes(), sum) + hn::ShiftLeft<23>(hn::BitCast(Wholes(), shifted)));
}

HWY_INLINE void store_labels(hn::Vec<Wholes> labels, Label* out) {
  const hn::Rebind<Label, Floats> narrow;
  hn::StoreU(hn::DemoteTo(narrow, labels), narrow, out);
}

void pick_best_for(Tile& tile) {
  const Floats d;
  constexpr size_t kAtOnce = 4;
  for (size_t row = 0; row < kTileRows; row += kAtOnce * kLanes) {
    const float* scores = &tile.scores[row];
    Vector tops[kAtOnce];
    hn::Vec<Wholes> best[kAtOnce];
    auto label = hn::Zero(Wholes());
    for (size_t i = 0; i < kAtOnce; ++i) {
      tops[i] = hn::Load(d, scores + i * kLanes);
      best[i] = label;
    }
    for (size_t left = tile.classes - 1; left > 0; --left) {
      scores += kTileRows;
      label += hn::Set(Wholes(), 1);
      for (size_t i = 0; i < kAtOnce; ++i) {
        const Vector score = hn::Load(d, scores + i * kLanes);
        best[i] = hn::Max(best[i], hn::IfThenElseZero(hn::RebindMask(Wholes(), score > tops[i]), label));
        tops[i] = hn::Max(tops[i], score);
      }
    }
    for (size_t i = 0; i < kAtOnce; ++i) store_labels(best[i], &tile.best[row + i * kLanes]);
  }
}

// Fills `top` and `live`, and returns the number of live pairs.
size_t find_live(Tile& tile, float reach) {
  const Floats d;
  const size_t classes = tile.classes;
  const float* scores = tile.scores.data();
  Vector tops[kVectors];
  for (size_t i = 0; i < kVectors; ++i) tops[i] = hn::Load(d, scores + i * kLanes);
  for (size_t k = 1; k < classes; ++k) {
    HWY_UNROLL(8)
    for (size_t i = 0; i < kVectors; ++i) tops[i] = hn::Max(tops[i], hn::Load(d, scores + k * kTileRows + i * kLanes));
  }
  for (size_t i = 0; i < kVectors; ++i) {
    hn::StoreU(tops[i], d, &tile.top[i * kLanes]);
    tops[i] -= hn::Set(d, reach);
  }
  const uint64_t rows = tile.all_rows();
  uint64_t* live = tile.live.data();
  size_t count = 0;
  for (size_t k = 0; k < classes; ++k) {
    uint64_t bits = 0;
    HWY_UNROLL(8)
    for (size_t i = 0; i < kVectors; ++i) {
      uint8_t bytes[8] = {};
      hn::StoreMaskBits(d, hn::Load(d, scores + k * kTileRows + i * kLanes) >= tops[i], bytes);
      bits |= (uint64_t{bytes[0]} | uint64_t{bytes[1]} << 8) << (i * kLanes);
    }
    live[k] = bits & rows;
    count += std::popcount(bits & rows);
  }
  return count;
}

void list_live_for(Tile& tile) {
  constexpr size_t kAlways = 4;  // So many rows are written whether there are any or not, which saves branches.
  uint32_t* const pairs = tile.pairs.data();
  uint32_t* const ends = tile.ends.data();
  const uint64_t* live = tile.live.data();
  const auto classes = static_cast<uint32_t>(tile.classes);
  uint32_t count = 0;
  for (uint32_t k = 0; k < classes; ++k) {
    uint64_t rows = live[k];
    uint32_t* next = pairs + count;
    ends[k] = count += std::popcount(rows);
    do {
      for (size_t i = 0; i < kAlways; ++i, rows &= rows - 1) *next++ = k * kTileRows + std::countr_zero(rows);
    } while (rows != 0);
  }
}

void weigh_densely(Tile& tile, float sharpness, float reach) {
  const Floats d;
  const size_t end = tile.classes * kTileRows;
  const float* scores = tile.scores.data();
  float* all_odds = tile.odds.data();
  for (size_t row = 0; row < kTileRows; row += kLanes) {
    const Vector top = hn::LoadU(d, &tile.top[row]);
    const Vector least = top - hn::Set(d, reach);
    Vector sum = hn::Zero(d);
    Vector moment = hn::Zero(d);
    for (size_t at = row; at < end; at += kTileRows) {
      const Vector score = hn::Load(d, scores + at);
      const Vector below = (hn::Max(score, least) - top) * hn::Set(d, sharpness);
      const Vector odds = hn::IfThenElseZero(score >= least, exp_of_negative(below));
      hn::Store(odds, d, all_odds + at);
      sum += odds;
      moment += odds * below;
    }
    hn::StoreU(sum, d, &tile.odds_sum[row]);
    hn::StoreU(moment, d, &tile.entropy[row]);
  }
  std::fill(all_odds + end, all_odds + (tile.classes + kChunk - 1) / kChunk * kChunk * kTileRows, 0.0F);
}

void weigh_pairs(Tile& tile, float sharpness) {
  constexpr size_t kBatch = 256;
  const Floats d;
  list_live_for(tile);
  const float* scores = tile.scores.data();
  struct {
    float sum, moment;
  } totals[kTileRows] = {};
  for (size_t first = 0; first < tile.pair_count(); first += kBatch) {
    const size_t count = std::min(kBatch, tile.pair_count() - first);
    const uint32_t* pairs = &tile.pairs[first];
    float* odds = &tile.pair_odds[first];
    HWY_ALIGN float moments[kBatch + kLanes];
    for (size_t i = 0; i < count; ++i) moments[i] = scores[pairs[i]] - tile.top[pairs[i] % kTileRows];
    hn::StoreU(hn::Zero(d), d, moments + count);
    for (size_t i = 0; i < count; i += kLanes) {
      const Vector below = hn::Load(d, moments + i) * hn::Set(d, sharpness);
      const Vector values = exp_of_negative(below);
      hn::Store(values, d, odds + i);
      hn::Store(values * below, d, moments + i);
    }
    for (size_t i = 0; i < count; ++i) {
      totals[pairs[i] % kTileRows].sum += odds[i];
      totals[pairs[i] % kTileRows].moment += moments[i];
    }
  }
  for (size_t row = 0; row < kTileRows; ++row) {
    tile.odds_sum[row] = totals[row].sum;
    tile.entropy[row] = totals[row].moment;
  }
}

void weigh_classes_for(Tile& tile, float sharpness, float reach) {
  constexpr size_t kCostOfAPair = 4;  // In rows and classes of a dense tile.
  const Floats d;
  tile.dense = !tile.screened && kCostOfAPair * find_live(tile, reach / sharpness) > tile.classes * kTileRows;
  tile.dense ? weigh_densely(tile, sharpness, reach / sharpness) : weigh_pairs(tile, sharpness);
  for (size_t row = 0; row < kTileRows; row += kLanes) {
    const Vector sum = hn::Max(hn::LoadU(d, &tile.odds_sum[row]), hn::Set(d, 1));
    const Vector log_sum = hn::Log(d, sum);
    hn::StoreU(sum, d, &tile.odds_sum[row]);
    hn::StoreU(log_sum, d, &tile.log_odds_sum[row]);
    hn::StoreU(log_sum - hn::LoadU(d, &tile.entropy[row]) / sum, d, &tile.entropy[row]);
  }
}

// A row takes each live class in turn, until the odds of those behind it have used up its draw.
void draw_classes_for(Tile& tile, const float* draws) {
  const Floats d;
  float left[kTileRows];
  for (size_t row = 0; row < kTileRows; ++row) left[row] = draws[row] * tile.odds_sum[row];
  if (!tile.dense) {
    for (size_t i = 0, count = tile.pair_count(); i < count; ++i) {
      const size_t row = tile.pairs[i] % kTileRows;
      const int step = static_cast<int>(tile.pairs[i] / kTileRows) - tile.best[row];
      tile.best[row] = static_cast<Label>(tile.best[row] + (left[row] >= 0 ? 1 : 0) * step);
      left[row] -= tile.pair_odds[i];
    }
    return;
  }
  for (size_t row = 0; row < kTileRows; row += kLanes) {
    Vector rest = hn::LoadU(d, left + row);
    auto drawn = hn::Zero(Wholes());
    auto label = drawn;
    for (size_t k = 0; k < tile.classes; ++k, label += hn::Set(Wholes(), 1)) {
      const Vector odds = hn::Load(d, &tile.odds[k * kTileRows + row]);
      drawn = hn::IfThenElse(hn::RebindMask(Wholes(), hn::And(rest >= hn::Zero(d), odds > hn::Zero(d))), label, drawn);
      rest -= odds;
    }
    store_labels(drawn, &tile.best[row]);
  }
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(pick_best_for);
HWY_EXPORT(list_live_for);
HWY_EXPORT(weigh_classes_for);
HWY_EXPORT(draw_classes_for);

void pick_best(Tile& tile) {
  if (!tile.screened) HWY_DYNAMIC_DISPATCH(pick_best_for)(tile);
}

void weigh_classes(Tile& tile, float sharpness, float reach) {
  HWY_DYNAMIC_DISPATCH(weigh_classes_for)(tile, sharpness, reach);
}

void list_live(Tile& tile) { HWY_DYNAMIC_DISPATCH(list_live_for)(tile); }

void list_pairs(Tile& tile) {
  if (!tile.dense) return;
  list_live(tile);
  for (size_t i = 0, count = tile.pair_count(); i < count; ++i) tile.pair_odds[i] = tile.odds[tile.pairs[i]];
}

void draw_classes(Tile& tile, const float* draws) { HWY_DYNAMIC_DISPATCH(draw_classes_for)(tile, draws); }

}  // namespace sortal
#endif
