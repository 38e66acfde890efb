// The categories and the pandas index of an Arrow table.
#pragma once

#include <vector>

#include "engine/table/arrow/arrow_abi.h"
#include "engine/table/staging/declared.h"

namespace sortal {

// The metadata of a column that is a factor, as R has them: one pair, of the key "factor" and the value "1".
inline constexpr char kFactorMetadata[] =
    "\1\0\0\0\6\0\0\0factor\1\0\0\0"
    "1";

std::vector<Declared> declared_columns(const ArrowSchema& table);
// Whether the order of its dictionary is meant. That of most is the order in which the values first came.
bool lists_its_levels(const ArrowSchema& column);

}  // namespace sortal
