// The statistics of a whole table as one class, with rows in the lanes. With no weights and few values, comparing
// whole vectors of cells beats adding to a table row by row. The result is the same.
#pragma once

#include <optional>

#include "kernels/base/statistics.h"
#include "kernels/rows/table.h"

namespace sortal {

// Nothing if the table has weights or many values.
std::optional<Statistics> sum_as_one_class(const Table& table, const Rounding& rounding, const Workers& workers);

}  // namespace sortal
