#include "kernels/components/network/row_kernels.h"

#include <algorithm>
#include <bit>

#include "kernels/base/buffer.h"
#include "kernels/base/statistics.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/components/network/row_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
constexpr size_t kRowLanes = hn::MaxLanes(Floats());
constexpr size_t kRowVectors = kTileRows / kRowLanes;

void count_indicator_pairs_for(const Block& block, std::span<const IndicatorColumn> columns, size_t width,
                               double* counts) {
  // Floats are exact enough for this many rows, and then go into the doubles.
  constexpr size_t kRowsInFloats = 4096;
  const Floats d;
  Buffer<float> sums(width * width);
  Buffer<float> weighted(width);
  std::fill_n(weighted.data(), width, 0.0F);
  std::vector<uint32_t> present(columns.size() + 1);
  for (size_t start = 0; start < block.rows(); start += kRowsInFloats) {
    std::fill_n(sums.data(), width * width, 0.0F);
    for (size_t row = start; row < std::min(start + kRowsInFloats, block.rows()); ++row) {
      size_t count = 0;
      for (const IndicatorColumn& column : columns) {
        const uint32_t code = column.codes[row];
        present[count] = column.first + code - (code > column.commonest ? 1 : 0);
        count += code != column.commonest && code != column.values ? 1 : 0;
      }
      const std::span<const uint32_t> own(present.data(), count);
      for (const uint32_t a : own) weighted[a] = static_cast<float>(block.weight(row));
      for (size_t b = 0, from = 0; b < width; b += kRowLanes) {
        while (from < count && own[from] < b) ++from;
        const auto addend = hn::Load(d, &weighted[b]);
        for (const uint32_t a : own.subspan(from))
          hn::Store(hn::Load(d, &sums[a * width + b]) + addend, d, &sums[a * width + b]);
        hn::Store(hn::Zero(d), d, &weighted[b]);
      }
    }
    for (size_t i = 0; i < width * width; ++i) counts[i] += sums[i];
  }
}

void add_family_scores_for(std::span<const FamilyScores> families, const Block& block, size_t start, float* scores) {
  const Floats d;
  const hn::RebindToSigned<Floats> whole;
  const hn::Rebind<uint8_t, Floats> bytes;
  hn::Vec<Floats> sums[kRowVectors];
  for (size_t v = 0; v < kRowVectors; ++v) sums[v] = hn::LoadU(d, scores + v * kRowLanes);
  for (const FamilyScores& family : families) {
    hn::Vec<decltype(whole)> cells[kRowVectors];
    for (auto& cell : cells) cell = hn::Zero(whole);
    for (const CategoricalFeature& member : family.members) {
      const uint8_t* codes = block.cells<uint8_t>(member.offset) + start;
      const auto radix = hn::Set(whole, static_cast<int32_t>(member.values));
      for (size_t v = 0; v < kRowVectors; ++v)
        cells[v] = cells[v] * radix + hn::PromoteTo(whole, hn::LoadU(bytes, codes + v * kRowLanes));
    }
    const float* table = family.scores.data();
    const auto last = hn::Set(whole, static_cast<int32_t>(family.cells - 1));
    for (size_t v = 0; v < kRowVectors; ++v) {
      const auto cell = hn::Min(cells[v], last);
      if (family.cells > 2 * kRowLanes) {
        sums[v] += hn::GatherIndex(d, table, cell);
        continue;
      }
      const auto in_vector = cell & hn::Set(whole, kRowLanes - 1);
      const auto lanes = hn::IndicesFromVec(d, in_vector);
      sums[v] += hn::IfThenElse(hn::RebindMask(d, cell == in_vector), hn::TableLookupLanes(hn::LoadU(d, table), lanes),
                                hn::TableLookupLanes(hn::LoadU(d, table + kRowLanes), lanes));
    }
  }
  for (size_t v = 0; v < kRowVectors; ++v) hn::StoreU(sums[v], d, scores + v * kRowLanes);
}

void count_common_bits_for(const uint64_t* first, const uint64_t* second, const uint64_t* thirds, size_t words,
                           std::span<uint32_t> counts) {
  for (uint32_t& count : counts) {
    size_t sum = 0;
    for (size_t word = 0; word < words; ++word) sum += hwy::PopCount(first[word] & second[word] & thirds[word]);
    count = static_cast<uint32_t>(sum);
    thirds += words;
  }
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(count_indicator_pairs_for);
HWY_EXPORT(add_family_scores_for);

HWY_EXPORT(count_common_bits_for);

void count_indicator_pairs(const Block& block, std::span<const IndicatorColumn> columns, size_t width, double* counts) {
  HWY_DYNAMIC_DISPATCH(count_indicator_pairs_for)(block, columns, width, counts);
}

void add_family_scores(std::span<const FamilyScores> families, const Block& block, size_t start, float* scores) {
  HWY_DYNAMIC_DISPATCH(add_family_scores_for)(families, block, start, scores);
}

void count_common_bits(const uint64_t* first, const uint64_t* second, const uint64_t* thirds, size_t words,
                       std::span<uint32_t> counts) {
  HWY_DYNAMIC_DISPATCH(count_common_bits_for)(first, second, thirds, words, counts);
}

}  // namespace sortal
#endif
