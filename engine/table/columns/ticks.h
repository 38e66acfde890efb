// Columns in which a cell is ticked or left blank, so that a blank means no.
#pragma once

#include <vector>

#include "engine/table/columns/column_typing.h"

namespace sortal {

// Turns those of the columns that were set aside for their one value into columns of no and yes.
void settle_ticks(const std::vector<ColumnRequest>& requests, const std::vector<ColumnProfile>& profiles,
                  std::vector<ColumnPlan>& plans);

}  // namespace sortal
