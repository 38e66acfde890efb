// The exact effect of moving one row, with its whole weight, between classes whose memberships are whole.
#pragma once

#include <span>
#include <vector>

#include "kernels/base/statistics.h"
#include "kernels/rows/table.h"
#include "kernels/terms_in_use.h"

namespace sortal {

class RowMover {
 public:
  RowMover(const Schema& schema, const Roles& roles, const Rounding& rounding);

  // Makes this the row that the other functions speak of, with `weight` copies of it.
  void hold(const Block& block, size_t row, double weight);
  double weight() const { return weight_; }

  // The length of the row's cells in the columns coded by class, given the rest of a class. `sums` are that
  // class's statistics, and `member` says whether they include the row.
  double nats_in(std::span<const double> sums, bool member);

  // Adds the row to one class's statistics, or takes it away if `sign` is -1.
  void add_to(std::span<double> sums, double sign) const;

 private:
  struct Cell {
    uint32_t slot;  // Of the value.
    uint32_t all;   // Of the sum over the values.
  };

  void add_real(uint32_t feature, double sign, double* sums) const;
  double categorical_nats(std::span<const double> sums, double without);

  const Schema* schema_;
  const Rounding* rounding_;
  TermsInUse terms_;
  std::vector<CategoricalFeature> features_;  // Those in use, then the others.
  std::vector<Cell> cells_;                   // Those that are not missing, in the same order.
  size_t cells_in_use_ = 0;
  size_t cell_count_ = 0;
  std::vector<float> numbers_;
  double weight_ = 0;
  std::vector<double> arguments_, extras_, signs_;
};

}  // namespace sortal
