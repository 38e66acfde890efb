// A numeric cell of the packed table, in its column's own units.
#pragma once

#include <cmath>

#include "kernels/rows/table.h"

namespace sortal {

// To the precision of a float. NaN if the cell is missing.
inline double cell_number(const Block& block, size_t column, size_t row) {
  const Schema& schema = block.schema();
  const Column& layout = schema.columns()[column];
  const NumericScale& scale = layout.scale.value();
  const double standard = block.number(schema.real()[layout.linear], row);
  if (!std::isnan(standard)) return scale.value_of(standard);
  return scale.spike && block.code(schema.categorical()[layout.flag], row) == 1 ? *scale.spike : NAN;
}

}  // namespace sortal
