#include "engine/table/columns/number_summary.h"

#include <algorithm>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/table/columns/number_summary.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// The count is a multiple of the lanes.
template <class Tag>
HWY_INLINE void add_to_summary(Tag tag, const double* numbers, size_t count, NumberSummary& summary) {
  const hn::RebindToUnsigned<Tag> bits;
  auto low = hn::Set(tag, summary.low);
  auto high = hn::Set(tag, summary.high);
  auto nan_bits = hn::Zero(tag);
  auto fractions = hn::Zero(tag);
  size_t nans = 0;
  for (size_t at = 0; at < count; at += hn::Lanes(tag)) {
    const auto lanes = hn::LoadU(tag, numbers + at);
    const auto is_nan = hn::IsNaN(lanes);
    low = hn::Min(low, hn::IfThenElse(is_nan, hn::Inf(tag), lanes));
    high = hn::Max(high, hn::IfThenElse(is_nan, hn::Neg(hn::Inf(tag)), lanes));
    nan_bits = hn::Or(nan_bits, hn::IfThenElseZero(is_nan, lanes));
    fractions = hn::Or(fractions, hn::IfThenZeroElse(is_nan, hn::Abs(lanes - hn::Trunc(lanes))));
    nans += hn::CountTrue(tag, is_nan);
  }
  summary.low = hn::GetLane(hn::MinOfLanes(tag, low));
  summary.high = hn::GetLane(hn::MaxOfLanes(tag, high));
  summary.nans += nans;
  summary.tagged |= !hn::AllTrue(bits, hn::Eq(hn::ShiftLeft<32>(hn::BitCast(bits, nan_bits)), hn::Zero(bits)));
  summary.whole &= hn::AllTrue(bits, hn::Eq(hn::BitCast(bits, fractions), hn::Zero(bits)));
}

void summarise_in_lanes(std::span<const double> numbers, NumberSummary* summary) {
  const hn::ScalableTag<double> tag;
  const size_t in_vectors = numbers.size() - numbers.size() % hn::Lanes(tag);
  add_to_summary(tag, numbers.data(), in_vectors, *summary);
  add_to_summary(hn::CappedTag<double, 1>(), numbers.data() + in_vectors, numbers.size() - in_vectors, *summary);
}

}  // namespace
}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(summarise_in_lanes);

NumberSummary summarise_numbers(std::span<const double> numbers) {
  NumberSummary summary;
  HWY_DYNAMIC_DISPATCH(summarise_in_lanes)(numbers, &summary);
  return summary;
}

}  // namespace sortal
#endif
