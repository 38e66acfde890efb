// Numbers as people write them.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace sortal {

static_assert(std::endian::native == std::endian::little, "short cells are read as little-endian words");

struct NumberStyle {
  char decimal_mark = '.';
  bool grouping = false;  // Whether the mark is certain, so that the other of . and , can stand between thousands.
};

// Whole numbers below this are exact, and are written without an exponent.
inline constexpr double kLongNumber = 1e15;

inline bool is_whole(double number) {
  return std::fabs(number) >= 0x1p52 || number == static_cast<double>(static_cast<int64_t>(number));
}

inline uint64_t load_word(const char* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// With a sign or an exponent. Infinity, NaN and anything beyond kMaxNumber are not numbers.
bool parse_plain_number(std::string_view text, char mark, double& number);

// Also takes groups of thousands, wide digits and the typographic minus.
std::optional<double> parse_number(std::string_view text, NumberStyle style);

// The shortest text that reads back as the number.
std::string number_name(double number, char decimal_mark = '.');

// The double that the shortest text of a float reads as: 0.1 for 0.1f.
double widen_as_written(float number);

}  // namespace sortal
