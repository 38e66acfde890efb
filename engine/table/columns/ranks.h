// The order of a categorical column's values.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/table/column_info.h"

namespace sortal {

// For Column::ranks. A column that is said to be ordered goes by the numbers that its values begin with, and throws
// UsageError if one has none. Any other has ranks only if it holds a run of whole numbers, or no and yes.
// With `in_order`, the values already stand from lowest to highest.
std::vector<uint32_t> ranks_of(const ColumnInfo& column, bool in_order);

}  // namespace sortal
