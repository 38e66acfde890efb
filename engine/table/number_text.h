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

// The common case without a branch: an optional minus, then up to 8 bytes of digits and at most one mark. It declines
// whole numbers with leading zeros. Nine bytes must be readable at the start of the text.
inline bool parse_short_number(std::string_view text, char mark, double& number) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  static constexpr std::array<double, 9> kDivisors = {1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1, 1};
  const uint64_t negative = *text.data() == '-';
  const size_t length = text.size() - negative;
  if (length - 1 > 7) return false;
  const uint64_t word = load_word(text.data() + negative) ^ (kOnes * '0');
  uint64_t digits = word << (64 - 8 * length);

  const uint64_t against_mark = digits ^ (kOnes * static_cast<uint8_t>(mark ^ '0'));
  const uint64_t marks = (against_mark - kOnes) & ~against_mark & (kOnes * 0x80);
  const uint64_t has_mark = marks != 0;
  const uint64_t through_mark = (marks ^ (marks - 1)) & -has_mark;
  digits = (digits & ~through_mark) | ((digits << 8) & through_mark);

  const bool all_digits = (((digits + kOnes * 0x76) | digits) & (kOnes * 0x80)) == 0;
  const uint64_t padded = static_cast<uint64_t>((word & 0xFF) == 0) & (has_mark ^ 1) & (length > 1);
  digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
  digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
  digits = (digits * 10000 + (digits >> 32)) & 0xFFFFFFFF;
  // Both operands are exact, so the quotient is the nearest double.
  const auto mantissa = static_cast<int64_t>((digits ^ -negative) + negative);
  number = static_cast<double>(mantissa) / kDivisors[std::countr_zero(marks) / 8];
  return (static_cast<uint64_t>(all_digits) & (padded ^ 1) & (length > has_mark)) != 0;
}

// Any length, with a sign or an exponent. Infinity, NaN and anything beyond kMaxNumber are not numbers.
bool parse_plain_number(std::string_view text, char mark, double& number);

// Also takes groups of thousands, wide digits and the typographic minus.
std::optional<double> parse_number(std::string_view text, NumberStyle style);

// The shortest text that reads back as the number.
std::string number_name(double number, char decimal_mark = '.');

// The double that the shortest text of a float reads as: 0.1 for 0.1f.
double widen_as_written(float number);

}  // namespace sortal
