// How far a row with missing values lies from each of many ellipsoids. The same values are missing for all of them, so
// every step is one loop over the classes, which the compiler vectorises.
#pragma once

#include <span>
#include <vector>

#include "kernels/components/gaussian/ellipsoid.h"

namespace sortal {

class GapSquares {
 public:
  explicit GapSquares(std::span<const Ellipsoid> classes);

  // For each class: the squared distance of the known values from its mean, and the log-determinant of the precision of
  // the missing ones.
  void measure(std::span<const double> row, std::span<double> squares, std::span<double> log_determinants) const;

 private:
  const double* precision(size_t i, size_t j) const { return &precisions_[(i * size_ + j) * classes_]; }

  size_t classes_;
  size_t size_;
  std::vector<double> means_;       // [feature][class]
  std::vector<double> precisions_;  // [feature][feature][class]
};

}  // namespace sortal
