// Tables of letters or digits, whose cells are one byte each. Their rows need no marks, only turning into columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace sortal {

struct OneByteShape {
  char separator = ',';
  size_t width = 0;
  size_t stride = 0;  // Twice the width, or one more if records end in a carriage return too.
};

// How many records at the start of the text have this shape, with no blank, quote or other special byte for a cell.
size_t count_one_byte_records(std::string_view text, const OneByteShape& shape);

inline constexpr size_t kTurnedTile = 16;

// Writes the cell of row r and column c to columns[c * rows + r]. The rows are a multiple of kTurnedTile, and there is
// room for the width rounded up to that. kTextPadding bytes follow the text.
void turn_one_byte_records(const char* text, const OneByteShape& shape, size_t rows, uint8_t* columns);

// Looks each byte up in a list of at most 16 whose low four bits differ: `known` has each at that place, and a byte
// with other low bits at the unused places. Returns how many were found before it stopped, perhaps early.
size_t look_up_bytes(std::span<const uint8_t> bytes, const uint8_t* known, const uint8_t* entries, uint16_t* found);

}  // namespace sortal
