// The exact effect of moving one row, with its whole weight, between classes whose memberships are whole.
#pragma once

#include <span>
#include <vector>

#include "kernels/mixture.h"

namespace sortal {

class RowMover {
 public:
  // The structure may have no sums of its own. The rounding must outlive this object.
  RowMover(Structure structure, const Rounding& rounding);

  // Makes this the row that the other functions speak of.
  void hold(const Block& block, size_t row);
  double weight() const { return weight_; }

  // The length of the row's cells in the columns coded by class, given the rest of a class. `sums` are that
  // class's statistics, and `member` says whether they include the row. They are left as they were.
  double nats_in(std::span<double> sums, bool member);

  // Adds the row to one class's statistics, or takes it away if `sign` is -1.
  void add_to(std::span<double> sums, double sign) const;

 private:
  struct Addend {
    uint32_t slot;
    double value;
  };

  Structure structure_;
  const Rounding* rounding_;
  CodesInUse used_;
  bool only_categories_ = true;
  const Block* block_ = nullptr;
  size_t row_ = 0;
  double weight_ = 0;
  std::vector<Addend> addends_;
  std::vector<double> with_;
};

}  // namespace sortal
