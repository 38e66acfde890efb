// Replaces bytes by their entries in a table.
#pragma once

#include <cstdint>
#include <span>

namespace sortal {

// Every byte must be below the table's size, and every entry that is used below 256.
void recode(std::span<const uint8_t> bytes, std::span<const uint16_t> table, uint8_t* result);

}  // namespace sortal
