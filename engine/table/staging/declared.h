// What a source with types of its own, such as Arrow or SPSS, says of a column besides its cells.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sortal {

// The user's options come before it.
enum class Declared : uint8_t {
  kNothing,
  kCategories,  // Its values are names, even if they are written as numbers.
  kLevels,      // The same, and the source has its own way to say missing, so that even NA is a value.
  kIndex,       // It names the rows.
  kWeights,
  kId,           // The same as the option.
  kDescription,  // It does not shape the classes.
};

// The order in which a source lists a column's categories.
struct Levels {
  enum class Order : uint8_t {
    kNone,      // It is only for display.
    kPossible,  // Their codes are a run of whole numbers.
    kStated,
  };

  // Each part of a table may have its own list. With none, a stated order is that of the values as numbers.
  std::vector<std::vector<std::string>> lists;
  Order order = Order::kNone;
};

}  // namespace sortal
