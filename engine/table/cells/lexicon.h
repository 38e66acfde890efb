// What the text of a cell means: missing, a number or a word.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/table/cells/number_text.h"

namespace sortal {

enum class CellKind : uint8_t {
  kMissing,
  kNumber,
  kLong,    // A whole number of more than 15 digits, which a double may not hold.
  kPadded,  // A whole number with leading zeros, which is more often a code than an amount.
  kWord,
};
inline constexpr size_t kCellKinds = 5;

// Where cells are held as doubles, NaN's spare bits say which text meant missing, or that the cell was a word.
inline constexpr uint32_t kWordTag = UINT32_MAX;
inline double tagged_nan(uint32_t tag) { return std::bit_cast<double>(uint64_t{0x7FF8} << 48 | tag); }
inline uint32_t tag_of(double nan) { return static_cast<uint32_t>(std::bit_cast<uint64_t>(nan)); }
inline bool is_word(double number) { return std::isnan(number) && tag_of(number) == kWordTag; }
inline bool is_missing(double number) { return std::isnan(number) && tag_of(number) != kWordTag; }

struct Cell {
  double number = 0;
  CellKind kind = CellKind::kNumber;
  bool quoted_na = false;  // NA in quotes or as a frame's text, which may be Namibia.
};

// The last is for all the listed texts.
enum class NaReading : uint8_t { kAsListed, kValueIfQuoted, kValue, kAllAreValues };

// What one column reads in another way than the rest of its table.
struct CellReading {
  std::vector<std::string> missing;  // More texts or numbers that mean missing.
  bool marks_are_missing = false;    // All of missing_marks.h.
  std::string unit;
  NaReading na = NaReading::kAsListed;

  bool operator==(const CellReading&) const = default;
};

std::string_view trimmed(std::string_view text);
// Trims a field of a delimited file and takes its quotes off. The result may point into `scratch`.
// Returns false if text follows the closing quote.
bool unquote(std::string_view& field, std::string& scratch);

class Lexicon {
 public:
  Lexicon(const std::vector<std::string>& missing, NumberStyle style);
  // Its tags go on from those of this one.
  Lexicon with(const CellReading& reading) const;

  Cell read(std::string_view trimmed_text, bool quoted = false) const;
  // Tags the numbers that were listed as missing, such as -999.
  void tag_missing_numbers(std::span<double> numbers) const;
  // Text that reads as this number or tagged NaN.
  std::string text_of(double number) const;

  NumberStyle style() const { return style_; }
  const std::string& unit() const { return unit_; }
  // By tag. The first is the blank.
  const std::vector<std::string>& missing_texts() const { return missing_texts_; }

 private:
  void add_missing(const std::string& text);
  Cell read_word(std::string_view text) const;

  NumberStyle style_;
  std::string unit_;
  NaReading na_ = NaReading::kAsListed;
  uint32_t marks_tag_ = 0;  // Zero if marks are words.
  std::vector<std::string> missing_texts_{""};
  std::vector<std::pair<double, uint32_t>> missing_numbers_;
};

}  // namespace sortal
