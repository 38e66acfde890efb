#include <algorithm>
#include <bit>
#include <cstring>

#include "kernels/rows/kept_lookups.h"
#include "kernels/simd/tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/tile_entries.cpp"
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
  const auto lanes = static_cast<uint32_t>(strip_width(tile.lanes));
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

// Puts the entries of each row's unusual cells in `offsets`, and pads the rows to one length.
void list_unusual_cells(Tile& tile) {
  constexpr size_t kGroups = 64;  // Whose cells are listed in one go.
  constexpr size_t kAlways = 8;   // So many rows are written whether there are any or not, which saves a branch.
  const Fusion::Member* members = tile.fusion->members.data();
  const Fusion::Group* groups = tile.fusion->groups.data();
  const uint8_t* first = tile.block->cells<uint8_t>(0) + tile.start;
  const size_t stride = tile.block->cells<uint8_t>(1) - tile.block->cells<uint8_t>(0);
  const uint64_t real_rows = tile.all_rows();
  const size_t end_group = tile.fusion->groups.size();
  uint32_t* offsets = tile.offsets.data();
  std::fill_n(offsets, kTileRows, Fusion::kUsualEntry);
  size_t ends[kTileRows];
  for (size_t row = 0; row < kTileRows; ++row) ends[row] = kOffsetStride + row;

  for (size_t start = 0; start < end_group; start += kGroups) {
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
      offsets[ends[row]] = groups[start + cell / kTileRows].first_entry + codes[cell / kTileRows][row];
      ends[row] += kOffsetStride;
    }
  }
  tile.lookups = *std::max_element(ends, ends + kTileRows) / kOffsetStride;
  for (size_t end : ends) {
    for (; end < tile.lookups * kOffsetStride; end += kOffsetStride) offsets[end] = Fusion::kBlankEntry;
  }
}

void keep_lookups(const Tile& tile, std::vector<uint32_t>& entries) {
  if (4 * tile.lookups > tile.fusion->groups.size()) return;
  entries.reserve(tile.lookups * kTileRows);
  for (size_t lookup = 0; lookup < tile.lookups; ++lookup) {
    const uint32_t* row = &tile.offsets[lookup * kOffsetStride];
    entries.insert(entries.end(), row, row + kTileRows);
  }
}

void set_offsets(Tile& tile, const uint32_t* entries, size_t stride) {
  const hn::CappedTag<uint32_t, 16> d;
  const auto lanes = hn::Set(d, static_cast<uint32_t>(strip_width(tile.lanes)));
  uint32_t* offsets = tile.offsets.data();
  for (size_t lookup = tile.lookups; lookup > 0; --lookup, entries += stride, offsets += kOffsetStride) {
    for (size_t row = 0; row < kTileRows; row += hn::Lanes(d))
      hn::Store(hn::LoadU(d, entries + row) * lanes, d, offsets + row);
  }
}

void find_entries_for(Tile& tile) {
  if (!tile.fusion->sparse) return find_group_entries(tile);
  tile.lookups = 0;
  KeptLookups::OfTile* kept = tile.kept == nullptr ? nullptr : &tile.kept->tiles[tile.start / kTileRows];
  if (kept != nullptr) {
    std::call_once(kept->listed, [&]() HWY_ATTR {
      list_unusual_cells(tile);
      keep_lookups(tile, kept->entries);
    });
  }
  if (kept != nullptr && !kept->entries.empty()) {
    tile.lookups = kept->entries.size() / kTileRows;
    set_offsets(tile, kept->entries.data(), kTileRows);
  } else {
    if (tile.lookups == 0) list_unusual_cells(tile);
    set_offsets(tile, tile.offsets.data(), kOffsetStride);
  }
  tile.scored_lookups = tile.fusion->scored_groups == 0 ? 0 : tile.lookups;
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(find_entries_for);

void find_entries(Tile& tile) { HWY_DYNAMIC_DISPATCH(find_entries_for)(tile); }

}  // namespace sortal
#endif
