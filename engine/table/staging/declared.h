// What a source with types of its own, such as Arrow, says of a column besides its cells.
#pragma once

#include <cstdint>

namespace sortal {

// The user's options come before it.
enum class Declared : uint8_t {
  kNothing,
  kCategories,  // Its values are names, even if they are written as numbers.
  kIndex,       // It names the rows.
};

}  // namespace sortal
