// What the length needs to know of the rows' totals over some columns of counts. No partition changes it.
#pragma once

#include <span>
#include <vector>

#include "kernels/component.h"

namespace sortal {

struct RowTotals {
  // The codes read the standard values of columns with no missing cell. Every process calls this.
  static RowTotals of(const Shards& rows, std::span<const Code> codes);

  std::vector<double> totals;   // Those that occur, rising,
  std::vector<double> weights;  // with the weight of their rows.
  double factorial_nats = 0;    // The sum of ln x! over all cells.
  // The cost of the totals, as a column in the background, less the sum of ln total! over the rows.
  double shared_nats = 0;
};

}  // namespace sortal
