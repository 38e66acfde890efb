#include <algorithm>
#include <cmath>

#include "kernels/tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/tile_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, kChunk>;
using Vector = hn::Vec<Doubles>;

HWY_INLINE void add_to(double* sums, Vector addend) { hn::Store(hn::Load(Doubles(), sums) + addend, Doubles(), sums); }

HWY_INLINE Vector on_grid(Vector value, double grid) {
  return (value + hn::Set(Doubles(), grid)) - hn::Set(Doubles(), grid);
}

void add_whole_for(const TileSums::Layout& sums, const Tile& tile, const Label* labels) {
  const size_t groups = sums.fusion->groups.size();
  const size_t rows = tile.rows;
  const size_t lanes = sums.lanes;
  double weights[kTileRows];
  for (size_t row = 0; row < rows; ++row) {
    const double weight = Rounding::to_grid(tile.block->weight(tile.start + row), sums.rounding->counts);
    weights[row] = weight;
    double* entries = sums.entries + labels[row];
    const uint32_t* offsets = tile.offsets.data() + row;
    HWY_UNROLL(4)
    for (size_t group = 0; group < groups; ++group) entries[offsets[group * kTileRows]] += weight;
    sums.masses[labels[row]] += weight;
  }
  const std::vector<RealFeature>& features = sums.schema->real();
  for (size_t feature = 0; feature < features.size(); ++feature) {
    const float* cells = tile.block->cells<float>(features[feature].offset) + tile.start;
    const double grid = sums.rounding->real[feature];
    double addends[3][kTileRows];
    for (size_t row = 0; row < rows; ++row) {
      const double z = std::isnan(cells[row]) ? 0 : cells[row];
      addends[0][row] = std::isnan(cells[row]) ? 0 : weights[row];
      addends[1][row] = Rounding::to_grid(weights[row] * z, grid);
      addends[2][row] = Rounding::to_grid(weights[row] * z * z, grid);
    }
    double* real = sums.real + 3 * feature * lanes;
    for (size_t row = 0; row < rows; ++row) {
      for (size_t power = 0; power < 3; ++power) real[power * lanes + labels[row]] += addends[power][row];
    }
  }
}

void add_fractions_for(const TileSums::Layout& sums, const Tile& tile) {
  const Doubles d;
  const hn::Rebind<float, Doubles> floats;
  const size_t groups = sums.fusion->groups.size();
  const size_t lanes = sums.lanes;
  const std::span<const RealFeature> features = sums.schema->real();
  const double* grids = sums.rounding->real.data();
  const double counts_grid = sums.rounding->counts;
  for (size_t row = 0; row < tile.rows; ++row) {
    const Vector scale = hn::Set(d, tile.block->weight(tile.start + row) / tile.odds_sum[row]);
    const uint32_t* offsets = tile.offsets.data() + row;
    for (size_t chunk = tile.first_chunk[row]; chunk < tile.first_chunk[row + 1]; ++chunk) {
      for (size_t i = 0; i < kChunk; i += hn::Lanes(d)) {
        const size_t lane = tile.chunks[chunk] + i;
        const Vector share =
            on_grid(hn::PromoteTo(d, hn::Load(floats, &tile.odds[chunk * kChunk + i])) * scale, counts_grid);
        double* entries = sums.entries + lane;
        HWY_UNROLL(4)
        for (size_t group = 0; group < groups; ++group) add_to(entries + offsets[group * kTileRows], share);
        add_to(sums.masses + lane, share);
        double* real = sums.real + lane;
        for (size_t feature = 0; feature < features.size(); ++feature, real += 3 * lanes) {
          const float cell = tile.block->number(features[feature], tile.start + row);
          if (std::isnan(cell)) continue;
          const Vector z = hn::Set(d, cell);
          add_to(real, share);
          add_to(real + lanes, on_grid(share * z, grids[feature]));
          add_to(real + 2 * lanes, on_grid(share * z * z, grids[feature]));
        }
      }
    }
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

void fold_for(const TileSums::Layout& sums, Statistics& statistics) {
  for (const Fusion::Group& group : sums.fusion->groups) fold_group(sums, group, statistics);
  const std::vector<RealFeature>& features = sums.schema->real();
  for (size_t k = 0; k < statistics.classes(); ++k) {
    const std::span<double> out = statistics.of(k);
    out[0] += sums.masses[k];
    for (size_t i = 0; i < 3 * features.size(); ++i) out[features[i / 3].slot + i % 3] += sums.real[i * sums.lanes + k];
  }
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(add_whole_for);
HWY_EXPORT(add_fractions_for);
HWY_EXPORT(fold_for);

TileSums::TileSums(const Schema& schema, const Fusion& fusion, size_t lanes, const Rounding& rounding)
    : sums_((fusion.entries + 1 + 3 * schema.real().size()) * lanes),
      layout_{&schema,
              &fusion,
              &rounding,
              lanes,
              sums_.data(),
              &sums_[fusion.entries * lanes],
              &sums_[(fusion.entries + 1) * lanes]} {
  std::fill(layout_.entries, layout_.real + 3 * schema.real().size() * lanes, 0.0);
}

void TileSums::add_whole(const Tile& tile, const Label* labels) {
  HWY_DYNAMIC_DISPATCH(add_whole_for)(layout_, tile, labels);
}

void TileSums::add_fractions(const Tile& tile) { HWY_DYNAMIC_DISPATCH(add_fractions_for)(layout_, tile); }

void TileSums::fold_into(Statistics& statistics) { HWY_DYNAMIC_DISPATCH(fold_for)(layout_, statistics); }

}  // namespace sortal
#endif
