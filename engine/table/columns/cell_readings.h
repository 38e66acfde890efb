// Cells whose meaning depends on the rest of their column: marks and codes for missing, units, and NA as a value.
#pragma once

#include <string>
#include <vector>

#include "engine/table/columns/column_profile.h"
#include "engine/table/columns/column_request.h"

namespace sortal {

// For each column, how it is to be read again. Without `find_missing`, only the listed texts mean missing.
std::vector<CellReading> find_cell_readings(const Staging& staging, const std::vector<Piece>& pieces,
                                            const std::vector<ColumnRequest>& requests,
                                            const std::vector<ColumnProfile>& profiles, bool find_missing, int threads,
                                            Collective& collective);

// How the column was read when its model was fitted.
CellReading cell_reading_of(const ColumnInfo& column, bool find_missing);

}  // namespace sortal
