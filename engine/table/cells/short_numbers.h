// Reads many short decimal numbers at once, one in each 64-bit lane.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "engine/table/cells/number_text.h"

namespace sortal {

// The start of a field without its minus sign. Nine bytes must be readable at the start of the field.
struct ShortText {
  explicit ShortText(std::string_view field) {
    const uint64_t negative = *field.data() == '-';
    word = load_word(field.data() + negative);
    length = (field.size() - negative) | negative << 63;
  }

  uint64_t word;
  uint64_t length;  // The top bit is the sign.
};

inline constexpr size_t kShortNumberStep = 8;

// Reads up to 8 bytes of digits with at most one mark, exactly. Anything else gives NaN, as does a whole number with
// leading zeros. All arrays have room for `count` rounded up to kShortNumberStep. Returns whether no result is NaN.
bool parse_short_numbers(const uint64_t* words, const uint64_t* lengths, size_t count, char mark, double* numbers);

}  // namespace sortal
