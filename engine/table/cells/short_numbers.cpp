#include "engine/table/cells/short_numbers.h"

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/table/cells/short_numbers.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

// This target cannot split a lane into bytes, so it leaves every number to the general parser.
bool parse_in_lanes(const uint64_t*, const uint64_t*, size_t count, char, double* numbers) {
  std::fill_n(numbers, count, std::numeric_limits<double>::quiet_NaN());
  return false;
}

#else

namespace hn = hwy::HWY_NAMESPACE;
using WordTag = hn::CappedTag<uint64_t, kShortNumberStep>;
using Words = hn::Vec<WordTag>;

// Each byte is a digit, and the lowest byte the most significant.
HWY_INLINE auto value_of_digits(Words digits) {
  const WordTag tag;
  const hn::Repartition<uint16_t, WordTag> pairs;
  const hn::Repartition<uint32_t, WordTag> quads;
  const hn::Repartition<double, WordTag> reals;
  const auto two = hn::ShiftRight<8>(hn::BitCast(pairs, digits) * hn::Set(pairs, 10 * 256 + 1));
  const auto four = hn::ShiftRight<16>(hn::BitCast(quads, two) * hn::Set(quads, 100 * 65536 + 1));
  const Words eight = hn::MulEven(four, hn::Set(quads, 10000)) + hn::ShiftRight<32>(hn::BitCast(tag, four));
  const auto offset = hn::Set(reals, 0x1p52);
  return hn::Or(hn::BitCast(reals, eight), offset) - offset;
}

bool parse_in_lanes(const uint64_t* HWY_RESTRICT words, const uint64_t* HWY_RESTRICT lengths, size_t count, char mark,
                    double* HWY_RESTRICT numbers) {
  const WordTag tag;
  const hn::Repartition<uint8_t, WordTag> bytes;
  const hn::Repartition<double, WordTag> reals;
  const Words zero = hn::Zero(tag);
  const Words one = hn::Set(tag, 1);
  const Words sign_bit = hn::Set(tag, uint64_t{1} << 63);
  bool all_read = true;
  for (size_t at = 0; at < count; at += hn::Lanes(tag)) {
    const Words signed_length = hn::LoadU(tag, lengths + at);
    const Words last = hn::AndNot(sign_bit, signed_length) - one;  // The place of the last byte.
    const Words word = hn::Xor(hn::LoadU(tag, words + at), hn::BitCast(tag, hn::Set(bytes, '0')));
    Words digits = word << hn::ShiftLeft<3>(hn::AndNot(last, hn::Set(tag, 7)));

    // Closes the gap of the mark. A digit 1 in its place is worth the divisor.
    const auto is_mark = hn::Eq(hn::BitCast(bytes, digits), hn::Set(bytes, mark ^ '0'));
    const Words marks = hn::BitCast(tag, hn::IfThenElseZero(is_mark, hn::Set(bytes, 1)));
    const auto no_mark = hn::Eq(marks, zero);
    const Words first_mark = hn::And(marks, zero - marks);
    const Words through_mark = hn::IfThenZeroElse(no_mark, hn::ShiftLeft<8>(first_mark) - one);
    digits = hn::Or(hn::AndNot(through_mark, digits), hn::And(through_mark, hn::ShiftLeft<8>(digits)));
    const auto divisor = value_of_digits(hn::IfThenElse(no_mark, hn::ShiftLeft<56>(one), first_mark));

    const Words not_digits = hn::BitCast(tag, hn::SaturatedSub(hn::BitCast(bytes, digits), hn::Set(bytes, 9)));
    const auto well_formed = hn::Eq(hn::Or(not_digits, hn::ShiftRight<3>(last)), zero);
    const auto one_byte = hn::Eq(last, zero);
    const auto padded = hn::AndNot(one_byte, hn::And(no_mark, hn::Eq(hn::ShiftLeft<56>(word), zero)));
    const auto read = hn::AndNot(hn::Or(padded, hn::AndNot(no_mark, one_byte)), well_formed);

    // Both operands are exact, so the quotient is the nearest double. Adding zero turns minus zero into zero.
    const auto sign = hn::BitCast(reals, hn::And(signed_length, sign_bit));
    const auto number = hn::Or(value_of_digits(digits) / divisor, sign) + hn::Zero(reals);
    hn::StoreU(hn::IfThenElse(hn::RebindMask(reals, read), number, hn::NaN(reals)), reals, numbers + at);
    all_read &= hn::AllFalse(tag, hn::AndNot(read, hn::FirstN(tag, count - at)));
  }
  return all_read;
}

#endif

}  // namespace
}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(parse_in_lanes);

bool parse_short_numbers(const uint64_t* words, const uint64_t* lengths, size_t count, char mark, double* numbers) {
  return HWY_DYNAMIC_DISPATCH(parse_in_lanes)(words, lengths, count, mark, numbers);
}

}  // namespace sortal
#endif
