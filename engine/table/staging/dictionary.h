// The distinct fields that one worker has met in one column, with what each means.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "engine/table/cells/lexicon.h"
#include "engine/table/text_column.h"

namespace sortal {

// A field of up to 16 bytes is its own key, filled out with zeros. Those are trimmed from values, so nothing is
// confused.
struct FieldKey {
  static constexpr size_t kExactBytes = 16;

  uint64_t low = 0;
  uint64_t high = 0;

  // 16 bytes must be readable at the start of a field of at most that length.
  static FieldKey of_padded(std::string_view field) {
    static constexpr auto kMasks = [] {
      std::array<std::array<uint64_t, 2>, kExactBytes + 1> masks{};
      for (size_t length = 0; length <= kExactBytes; ++length) {
        for (size_t at = 0; at < length; ++at) masks[length][at / 8] |= uint64_t{0xFF} << (at % 8 * 8);
      }
      return masks;
    }();
    return {load_word(field.data()) & kMasks[field.size()][0], load_word(field.data() + 8) & kMasks[field.size()][1]};
  }
  static FieldKey of(std::string_view field);
  bool operator==(const FieldKey&) const = default;
};

class Dictionary {
 public:
  static constexpr uint32_t kNoEntry = UINT32_MAX;
  static constexpr uint16_t kNoByte = UINT16_MAX;

  // No UTF-8 text has the key of an empty slot.
  struct Slot {
    FieldKey key{~uint64_t{0}, ~uint64_t{0}};
    uint32_t entry = kNoEntry;
  };

  // A copy of what a look-up needs, which a loop can keep in registers until the next `add`.
  struct Index {
    const Slot* slots;
    uint64_t multiplier;
    size_t mask;

    size_t home_of(FieldKey key) const {
      // The top bytes of a product depend on the whole key.
      return __builtin_bswap64((key.low + key.high * 0xC2B2AE3D27D4EB4F) * multiplier) & mask;
    }
  };

  Index index() const { return {slots_.data(), multiplier_, slots_.size() - 1}; }
  // While there are entries and no field is longer than a byte: the entry of each byte, or kNoByte. A blank is byte 0.
  const uint16_t* entries_of_bytes() const { return byte_entries_.data(); }
  // The same for look_up_bytes, which knows the first byte to have each value of the low four bits.
  const uint8_t* known_bytes() const { return known_bytes_.data(); }
  const uint8_t* entries_of_known_bytes() const { return known_byte_entries_.data(); }
  uint32_t find(std::string_view field) const;
  uint32_t add(std::string_view field, std::string_view text, Cell cell);
  // Gives each entry the meaning that it has in another lexicon.
  void reread(const Lexicon& lexicon);

  // Frees what only `find` and `add` need.
  void close();

  size_t size() const { return cells_.size(); }
  bool is_full() const;
  bool all_whole() const { return all_whole_; }  // Of the numbers.
  size_t longest_field() const { return longest_field_; }
  size_t entries_of(CellKind kind) const { return kinds_[static_cast<size_t>(kind)]; }
  std::string_view text(size_t entry) const { return texts_[entry]; }
  const Cell& cell(size_t entry) const { return cells_[entry]; }

 private:
  void tally(Cell cell);
  bool place(const Slot& slot);
  bool rebuild(size_t slots);

  std::vector<Slot> slots_ = std::vector<Slot>(8);
  uint64_t multiplier_ = 0x9E3779B97F4A7C15;
  std::vector<uint16_t> byte_entries_;
  std::array<uint8_t, 16> known_bytes_{1};
  std::array<uint8_t, 16> known_byte_entries_{};
  TextRun long_fields_;  // Empty for a field that is its own key.
  TextRun texts_;
  std::vector<Cell> cells_;
  std::array<uint32_t, kCellKinds> kinds_{};
  size_t longest_field_ = 0;
  bool all_whole_ = true;
};

}  // namespace sortal
