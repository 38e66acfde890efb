#include "engine/table/cells/one_byte_cells.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/table/cells/one_byte_cells.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

// With one lane, the general path is as fast.
size_t count_in_lanes(std::string_view, const OneByteShape&) { return 0; }
void turn_in_lanes(const char*, const OneByteShape&, size_t, uint8_t*) {}
size_t look_up_in_lanes(std::span<const uint8_t>, const uint8_t*, const uint8_t*, uint16_t*) { return 0; }

#else

namespace hn = hwy::HWY_NAMESPACE;

size_t count_in_lanes(std::string_view text, const OneByteShape& given) {
  const OneByteShape shape = given;
  const hn::CappedTag<int8_t, 64> tag;
  const auto at_separator = hn::TestBit(hn::Iota(tag, 0), hn::Set(tag, 1));
  const size_t cell_bytes = 2 * shape.width - 1;
  size_t records = 0;
  for (; text.size() >= shape.stride; text.remove_prefix(shape.stride), ++records) {
    if (text[shape.stride - 1] != '\n' || (shape.stride > 2 * shape.width && text[cell_bytes] != '\r')) return records;
    for (size_t at = 0; at < cell_bytes; at += hn::Lanes(tag)) {
      const auto bytes = hn::LoadU(tag, reinterpret_cast<const int8_t*>(text.data() + at));
      const auto misplaced = hn::Xor(hn::Eq(bytes, hn::Set(tag, shape.separator)), at_separator);
      const auto special = hn::AndNot(at_separator, hn::Lt(bytes, hn::Set(tag, '"' + 1)));
      const auto in_record = hn::FirstN(tag, HWY_MIN(cell_bytes - at, hn::Lanes(tag)));
      if (!hn::AllFalse(tag, hn::And(hn::Or(misplaced, special), in_record))) return records;
    }
  }
  return records;
}

void turn_in_lanes(const char* text, const OneByteShape& given, size_t rows, uint8_t* HWY_RESTRICT columns) {
  const OneByteShape shape = given;
  const hn::FixedTag<uint8_t, kTurnedTile> tag;
  for (size_t column = 0; column < shape.width; column += kTurnedTile) {
    for (size_t row = 0; row < rows; row += kTurnedTile) {
      hn::Vec<decltype(tag)> tile[kTurnedTile];
      for (size_t i = 0; i < kTurnedTile; ++i) {
        const auto* cells = reinterpret_cast<const uint8_t*>(text) + (row + i) * shape.stride + 2 * column;
        tile[i] = hn::ConcatEven(tag, hn::LoadU(tag, cells + kTurnedTile), hn::LoadU(tag, cells));
      }
      // Four perfect shuffles transpose 16 by 16.
      for (int shuffle = 0; shuffle < 4; ++shuffle) {
        hn::Vec<decltype(tag)> next[kTurnedTile];
        for (size_t i = 0; i < kTurnedTile / 2; ++i) {
          next[2 * i] = hn::InterleaveLower(tag, tile[i], tile[i + kTurnedTile / 2]);
          next[2 * i + 1] = hn::InterleaveUpper(tag, tile[i], tile[i + kTurnedTile / 2]);
        }
        for (size_t i = 0; i < kTurnedTile; ++i) tile[i] = next[i];
      }
      for (size_t i = 0; i < kTurnedTile; ++i) hn::StoreU(tile[i], tag, columns + (column + i) * rows + row);
    }
  }
}

size_t look_up_in_lanes(std::span<const uint8_t> bytes, const uint8_t* known, const uint8_t* entries,
                        uint16_t* HWY_RESTRICT found) {
  const hn::FixedTag<uint8_t, 16> tag;
  const hn::FixedTag<uint16_t, 8> wide;
  const auto known_lanes = hn::LoadU(tag, known);
  const auto entry_lanes = hn::LoadU(tag, entries);
  size_t at = 0;
  for (; at + 16 <= bytes.size(); at += 16) {
    const auto lanes = hn::LoadU(tag, bytes.data() + at);
    const auto places = hn::And(lanes, hn::Set(tag, 15));
    if (!hn::AllTrue(tag, hn::Eq(hn::TableLookupBytes(known_lanes, places), lanes))) break;
    const auto narrow = hn::TableLookupBytes(entry_lanes, places);
    hn::StoreU(hn::ZipLower(wide, narrow, hn::Zero(tag)), wide, found + at);
    hn::StoreU(hn::ZipUpper(wide, narrow, hn::Zero(tag)), wide, found + at + 8);
  }
  return at;
}

#endif

}  // namespace
}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(count_in_lanes);
HWY_EXPORT(turn_in_lanes);
HWY_EXPORT(look_up_in_lanes);

size_t count_one_byte_records(std::string_view text, const OneByteShape& shape) {
  return HWY_DYNAMIC_DISPATCH(count_in_lanes)(text, shape);
}

void turn_one_byte_records(const char* text, const OneByteShape& shape, size_t rows, uint8_t* columns) {
  HWY_DYNAMIC_DISPATCH(turn_in_lanes)(text, shape, rows, columns);
}

size_t look_up_bytes(std::span<const uint8_t> bytes, const uint8_t* known, const uint8_t* entries, uint16_t* found) {
  return HWY_DYNAMIC_DISPATCH(look_up_in_lanes)(bytes, known, entries, found);
}

}  // namespace sortal
#endif
