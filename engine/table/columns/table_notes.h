// Tells the user what was done with the columns.
#pragma once

#include <string>
#include <vector>

#include "engine/table/column_info.h"

namespace sortal {

// Sentences on the ID, each reason for setting columns aside, ticks, units, and the texts read as missing.
std::vector<std::string> notes_on_columns(const std::vector<ColumnInfo>& columns);

// "1 cell", "2 cells".
std::string so_many_cells(uint64_t count);

}  // namespace sortal
