// Finds what stands between the cells of a file.
#pragma once

#include <optional>

#include "engine/table/text/head.h"

namespace sortal {

struct Separator {
  char mark = ',';
  bool aligned = false;  // The mark is a space, and any run of them parts two cells.
};

// It leaves the head split in no particular way.
Separator find_separator(Head& head, std::optional<char> given);

}  // namespace sortal
