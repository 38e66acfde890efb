#include "engine/table/packing/recode.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/table/packing/recode.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace {

void recode_bytes(std::span<const uint8_t> bytes, std::span<const uint16_t> table, uint8_t* HWY_RESTRICT result) {
  size_t at = 0;
#if HWY_TARGET != HWY_SCALAR
  namespace hn = hwy::HWY_NAMESPACE;
  if (table.size() <= 16) {
    const hn::ScalableTag<uint8_t> tag;
    alignas(16) uint8_t entries[16] = {};
    std::copy(table.begin(), table.end(), entries);
    const auto lanes = hn::LoadDup128(tag, entries);
    for (; at + hn::Lanes(tag) <= bytes.size(); at += hn::Lanes(tag)) {
      hn::StoreU(hn::TableLookupBytes(lanes, hn::LoadU(tag, bytes.data() + at)), tag, result + at);
    }
  }
#endif
  for (; at < bytes.size(); ++at) result[at] = table[bytes[at]];
}

}  // namespace
}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(recode_bytes);

void recode(std::span<const uint8_t> bytes, std::span<const uint16_t> table, uint8_t* result) {
  HWY_DYNAMIC_DISPATCH(recode_bytes)(bytes, table, result);
}

}  // namespace sortal
#endif
