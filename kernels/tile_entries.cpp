#include <algorithm>
#include <bit>
#include <cstring>

#include "kernels/tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/tile_entries.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void find_group_entries(Tile& tile) {
  const hn::CappedTag<uint16_t, kTileRows / 2> words;
  const hn::Rebind<uint8_t, decltype(words)> bytes;
  const hn::CappedTag<uint32_t, 16> d;
  const hn::Rebind<uint16_t, decltype(d)> halves;
  constexpr size_t kLanes = hn::MaxLanes(words);
  constexpr size_t kVectors = kTileRows / kLanes;
  const std::byte* first = tile.block->cells<std::byte>(0);
  const size_t stride = tile.block->cells<std::byte>(1) - first;
  const size_t start = tile.start;
  const auto lanes = static_cast<uint32_t>(tile.lanes);
  const Fusion::Member* members = tile.fusion->members.data();
  uint32_t* offsets = tile.offsets.data();
  for (const Fusion::Group& group : tile.fusion->groups) {
    const Fusion::Member* member = members + group.first_member;
    HWY_ALIGN uint16_t fused[kTileRows];
    const uint16_t* entries = fused;
    if (member->feature.wide()) {  // It is alone in its group.
      entries = reinterpret_cast<const uint16_t*>(first + member->feature.offset * stride) + start;
    } else {
      hn::Vec<decltype(words)> sums[kVectors];
      for (auto& sum : sums) sum = hn::Zero(words);
      for (const Fusion::Member* end = members + group.end_member; member < end; ++member) {
        const uint8_t* codes = reinterpret_cast<const uint8_t*>(first + member->feature.offset * stride) + start;
        fetch_ahead(codes);
        const auto place = hn::Set(words, static_cast<uint16_t>(member->place));
        for (size_t v = 0; v < kVectors; ++v)
          sums[v] += hn::PromoteTo(words, hn::LoadU(bytes, codes + v * kLanes)) * place;
      }
      for (size_t v = 0; v < kVectors; ++v) hn::Store(sums[v], words, fused + v * kLanes);
    }
    const auto first_offset = hn::Set(d, group.first_entry * lanes);
    HWY_UNROLL(4)
    for (size_t row = 0; row < kTileRows; row += hn::Lanes(d)) {
      hn::Store(hn::PromoteTo(d, hn::LoadU(halves, entries + row)) * hn::Set(d, lanes) + first_offset, d,
                offsets + row);
    }
    offsets += kOffsetStride;
  }
  tile.scored_lookups = tile.fusion->scored_groups;
  tile.lookups = tile.fusion->groups.size();
}

// One bit for each row of a tile whose code is not `usual`.
HWY_INLINE uint64_t unusual_rows(const uint8_t* codes, uint8_t usual) {
  const hn::CappedTag<uint8_t, kTileRows> d;
  uint64_t bits = 0;
  for (size_t row = 0; row < kTileRows; row += hn::Lanes(d)) {
    uint8_t bytes[8] = {};
    hn::StoreMaskBits(d, hn::LoadU(d, codes + row) != hn::Set(d, usual), bytes);
    bits |= std::bit_cast<uint64_t>(bytes) << row;
  }
  return bits;
}

// Clears the lowest four bits, and returns their positions in 16 bits each.
HWY_INLINE uint64_t take_four_rows(uint64_t& rows) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t four = 0;
  for (int shift = 0; shift < 64; shift += 16, rows &= rows - 1)
    four |= static_cast<uint64_t>(std::countr_zero(rows)) << shift;
  return four;
}

// Appends the unusual cells of these groups to each row's look-ups, and pads the rows to one length.
void list_unusual_cells(Tile& tile, size_t first_group, size_t end_group) {
  constexpr size_t kGroups = 64;  // Whose cells are listed in one go.
  constexpr size_t kAlways = 8;   // So many rows are written whether there are any or not, which saves a branch.
  const Fusion::Member* members = tile.fusion->members.data();
  const Fusion::Group* groups = tile.fusion->groups.data();
  const uint8_t* first = tile.block->cells<uint8_t>(0) + tile.start;
  const size_t stride = tile.block->cells<uint8_t>(1) - tile.block->cells<uint8_t>(0);
  const uint64_t real_rows = ~uint64_t{0} >> (kTileRows - tile.rows);
  const auto lanes = static_cast<uint32_t>(tile.lanes);
  uint32_t* offsets = tile.offsets.data();
  size_t ends[kTileRows];
  for (size_t row = 0; row < kTileRows; ++row) ends[row] = tile.lookups * kOffsetStride + row;

  for (size_t start = first_group; start < end_group; start += kGroups) {
    uint16_t cells[kGroups * kTileRows + kAlways];  // The group, and then the row in the low bits.
    const uint8_t* codes[kGroups];
    uint16_t* next = cells;
    for (size_t i = 0; i < std::min(kGroups, end_group - start); ++i) {
      codes[i] = first + members[start + i].feature.offset * stride;
      fetch_ahead(codes[i]);
      uint64_t rows = unusual_rows(codes[i], members[start + i].usual) & real_rows;
      uint16_t* const end = next + std::popcount(rows);
      do {
        for (size_t written = 0; written < kAlways; written += 4, next += 4) {
          const uint64_t four = take_four_rows(rows) + i * kTileRows * 0x0001000100010001;
          std::memcpy(next, &four, sizeof four);
        }
      } while (rows != 0);
      next = end;
    }
    for (const uint16_t cell : std::span(cells, next)) {
      const size_t row = cell % kTileRows;
      offsets[ends[row]] = (groups[start + cell / kTileRows].first_entry + codes[cell / kTileRows][row]) * lanes;
      ends[row] += kOffsetStride;
    }
  }
  tile.lookups = *std::max_element(ends, ends + kTileRows) / kOffsetStride;
  for (size_t end : ends) {
    for (; end < tile.lookups * kOffsetStride; end += kOffsetStride) offsets[end] = Fusion::kBlankEntry * lanes;
  }
}

void find_entries_for(Tile& tile) {
  if (!tile.fusion->sparse) return find_group_entries(tile);
  std::fill_n(tile.offsets.data(), kTileRows, Fusion::kUsualEntry * tile.lanes);
  tile.lookups = 1;
  list_unusual_cells(tile, 0, tile.fusion->scored_groups);
  tile.scored_lookups = tile.lookups;
  list_unusual_cells(tile, tile.fusion->scored_groups, tile.fusion->groups.size());
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(find_entries_for);

void find_entries(Tile& tile) { HWY_DYNAMIC_DISPATCH(find_entries_for)(tile); }

}  // namespace sortal
#endif
