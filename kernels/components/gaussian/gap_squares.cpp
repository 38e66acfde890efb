#include "kernels/components/gaussian/gap_squares.h"

#include <algorithm>
#include <cmath>

namespace sortal {

GapSquares::GapSquares(std::span<const Ellipsoid> classes)
    : classes_(classes.size()),
      size_(classes[0].mean.size()),
      means_(size_ * classes_),
      precisions_(size_ * size_ * classes_) {
  for (size_t k = 0; k < classes_; ++k) {
    for (size_t i = 0; i < size_; ++i) means_[i * classes_ + k] = classes[k].mean[i];
    const std::vector<double>& own = classes[k].covariance->precision();
    for (size_t i = 0; i < own.size(); ++i) precisions_[i * classes_ + k] = own[i];
  }
}

// The missing values' precision is bordered by the pull of the known ones. Gaussian elimination then leaves the square
// in the corner, and the pivots give the determinant.
void GapSquares::measure(std::span<const double> row, std::span<double> squares,
                         std::span<double> log_determinants) const {
  thread_local std::vector<size_t> known_room, missing_room;
  thread_local std::vector<double> room;
  std::vector<size_t>& known = known_room;
  std::vector<size_t>& missing = missing_room;
  known.clear();
  missing.clear();
  for (size_t i = 0; i < size_; ++i) (std::isnan(row[i]) ? missing : known).push_back(i);
  const size_t classes = classes_;
  const size_t gaps = missing.size();
  room.resize((3 + known.size() + (gaps + 1) * (gaps + 2) / 2) * classes);
  double* const work = room.data();
  double* const inverse = work + classes;
  double* const product = inverse + classes;
  double* const offsets = product + classes;
  const auto cell = [&](size_t a, size_t b) { return offsets + (known.size() + a * (a + 1) / 2 + b) * classes; };
  const auto add_product = [classes](double* __restrict to, const double* __restrict x, const double* __restrict y) {
    for (size_t k = 0; k < classes; ++k) to[k] += x[k] * y[k];
  };

  std::fill_n(cell(gaps, 0), (gaps + 1) * classes, 0.0);
  for (size_t a = 0; a < known.size(); ++a) {
    const size_t i = known[a];
    double* const offset = offsets + a * classes;
    const double value = row[i];
    for (size_t k = 0; k < classes; ++k) offset[k] = value - means_[i * classes + k];
    for (size_t k = 0; k < classes; ++k) work[k] = precision(i, i)[k] * offset[k] / 2;
    for (size_t b = 0; b < a; ++b) add_product(work, precision(i, known[b]), offsets + b * classes);
    for (size_t k = 0; k < classes; ++k) work[k] *= 2;
    add_product(cell(gaps, gaps), work, offset);
    for (size_t b = 0; b < gaps; ++b) add_product(cell(gaps, b), precision(i, missing[b]), offset);
  }
  for (size_t a = 0; a < gaps; ++a) {
    for (size_t b = 0; b <= a; ++b) std::copy_n(precision(missing[a], missing[b]), classes, cell(a, b));
  }

  constexpr size_t kPivotsToALogarithm = 8;  // Their product stays within a double.
  std::fill(log_determinants.begin(), log_determinants.end(), 0.0);
  for (size_t pivot = 0; pivot < gaps; ++pivot) {
    const double* const own = cell(pivot, pivot);
    const double* const whole = precision(missing[pivot], missing[pivot]);
    if (pivot % kPivotsToALogarithm == 0) std::fill_n(product, classes, 1.0);
    for (size_t k = 0; k < classes; ++k) {
      const double value = std::max(own[k], 1e-14 * whole[k]);
      product[k] *= value;
      inverse[k] = -1 / value;
    }
    if ((pivot + 1) % kPivotsToALogarithm == 0 || pivot + 1 == gaps) {
      for (size_t k = 0; k < classes; ++k) log_determinants[k] += std::log(product[k]);
    }
    for (size_t a = pivot + 1; a <= gaps; ++a) {
      const double* const below = cell(a, pivot);
      for (size_t k = 0; k < classes; ++k) work[k] = below[k] * inverse[k];
      for (size_t b = pivot + 1; b <= a; ++b) add_product(cell(a, b), work, cell(b, pivot));
    }
  }
  for (size_t k = 0; k < classes; ++k) squares[k] = std::max(cell(gaps, gaps)[k], 0.0);
}

}  // namespace sortal
