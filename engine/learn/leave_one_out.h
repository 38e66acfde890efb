// How well each labelled row is classified by the other labelled rows.
#pragma once

#include <span>
#include <vector>

#include "engine/analysis/class_overlap.h"
#include "kernels/mixture.h"

namespace sortal {

struct LeaveOneOut {
  double mass = 0;
  double correct = 0;
  double nats = 0;         // The sum of minus the log of each row's probability of its own class.
  ClassOverlap confusion;  // The class given, and then the class chosen.

  double accuracy() const { return correct / mass; }
};

// Each row is taken out of its class's statistics and then scored in every class; the structure stays as it is.
// In a large class, what that does to a numeric column is taken at its mean. Of a
// row with a weight above 1, one copy is taken out. `classes` are the statistics of the labels.
LeaveOneOut leave_one_out(const Table& table, std::span<const Label> labels, const Structure& structure,
                          const Statistics& classes, const Rounding& rounding, int threads = 1);

}  // namespace sortal
