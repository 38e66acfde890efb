// What is settled about a table before any partition: the code of each column when it ignores the classes.
#pragma once

#include <memory>
#include <vector>

#include "kernels/background/density.h"
#include "kernels/base/collective.h"
#include "kernels/base/parallel.h"
#include "kernels/base/statistics.h"
#include "kernels/rows/table.h"

namespace sortal {

struct ColumnBackground {
  double nats = 0;
  bool flat = false;  // Categorical: ln Q a cell, not the counts shared by all rows.
  NumericDensity density;
  // For each of the column's codes: the part of its length by class that no partition changes.
  std::vector<double> code_nats;
};

struct Background {
  std::shared_ptr<const Schema> schema;
  Statistics total;  // All rows as one class.
  Rounding rounding;
  std::vector<ColumnBackground> columns;
  double flat_flag_nats = 0;
  std::vector<double> flag_nats;  // At m: the cost of marking m of the columns.
};

// Each process passes its own rows, and all get the same result.
Background settle_background(const Table& table, Collective& processes, const Workers& workers);

}  // namespace sortal
