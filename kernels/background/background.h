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
  // The parts of a numeric column's lengths by class that no partition changes. Each includes the choice of the code.
  double linear_nats = 0;       // The precision and the change of variable, for a density of standard values,
  double logarithm_nats = 0;    // and for one of standard logarithms.
  double factorial_nats = 0;    // The sum of ln x!, if it is countable.
  double within_bins_nats = 0;  // Each value's place in its bin.
  std::vector<double> count_weights = {};  // If it is countable: the weight of each count from 0 up. It is not saved.
};

struct Background {
  double density_nats(const RealFeature& feature) const {
    return feature.logarithm ? columns[feature.column].logarithm_nats : columns[feature.column].linear_nats;
  }

  std::shared_ptr<const Schema> schema;
  Statistics total;  // All rows as one class.
  Rounding rounding;
  std::vector<ColumnBackground> columns;
  double row_total_nats = 0;  // Of a sparse column of counts.
  double flat_flag_nats = 0;
  std::vector<double> flag_nats;  // At m: the cost of marking m of the columns.
};

// Each process passes its own rows, and all get the same result.
Background settle_background(const Table& table, Collective& processes, const Workers& workers);

}  // namespace sortal
