#include "kernels/simd/item_lines.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/item_lines.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Returns the first lane that is left.
template <size_t kVectors, class Tag>
HWY_INLINE size_t add_line_vectors(Tag d, SparseRow cells, const float* table, size_t lanes, size_t lane,
                                   float* scores) {
  for (; lane + kVectors * hn::Lanes(d) <= lanes; lane += kVectors * hn::Lanes(d)) {
    hn::Vec<Tag> sums[kVectors];
    for (auto& sum : sums) sum = hn::Zero(d);
    for (const SparseCell cell : cells) {
      const float* line = table + cell.item * lanes + lane;
      const auto count = hn::Set(d, cell.count);
      for (size_t v = 0; v < kVectors; ++v) sums[v] += hn::LoadU(d, line + v * hn::Lanes(d)) * count;
    }
    for (size_t v = 0; v < kVectors; ++v) {
      float* own = scores + lane + v * hn::Lanes(d);
      hn::StoreU(hn::LoadU(d, own) + sums[v], d, own);
    }
  }
  return lane;
}

void add_item_lines_for(SparseRow cells, const float* table, size_t lanes, float* scores) {
  const hn::CappedTag<float, 16> d;
  size_t lane = add_line_vectors<8>(d, cells, table, lanes, 0, scores);
  lane = add_line_vectors<4>(d, cells, table, lanes, lane, scores);
  lane = add_line_vectors<2>(d, cells, table, lanes, lane, scores);
  lane = add_line_vectors<1>(d, cells, table, lanes, lane, scores);
  add_line_vectors<1>(hn::CappedTag<float, 4>(), cells, table, lanes, lane, scores);
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(add_item_lines_for);

void add_item_lines(SparseRow cells, const float* table, size_t lanes, float* scores) {
  HWY_DYNAMIC_DISPATCH(add_item_lines_for)(cells, table, lanes, scores);
}

}  // namespace sortal
#endif
