#include "kernels/base/cholesky.h"

#include <algorithm>
#include <cmath>

#include "kernels/simd/quadratic.h"
#include "kernels/simd/triangles.h"

namespace sortal {
namespace {

// Two matrices' worth of scratch space for each thread.
double* matrix_room(size_t which, size_t size) {
  thread_local std::vector<double> rooms[2];
  rooms[which].resize(std::max(rooms[which].size(), size));
  return rooms[which].data();
}

void add_lower_triangle(const double* padded, size_t size, double factor, std::span<double> symmetric) {
  const size_t width = whole_panels(size);
  for (size_t i = 0; i < size; ++i) {
    for (size_t j = 0; j <= i; ++j) symmetric[i * size + j] += factor * padded[i * width + j];
  }
}

}  // namespace

Cholesky::Cholesky(const std::vector<double>& symmetric, size_t size)
    : size_(size), width_(whole_panels(size)), factor_((width_ + 1) * width_) {
  for (size_t i = 0; i < size; ++i) {
    for (size_t j = i; j < size; ++j) factor_[i * width_ + j] = symmetric[j * size + i];
  }
  if (!factor_triangle(size, width_, factor_.data(), factor_.data() + width_ * width_)) return;
  double product = 1;
  for (size_t i = 0; i < size; ++i) {
    product *= factor_[i * (width_ + 1)];
    if (product > 1e-100 && product < 1e100 && i + 1 < size) continue;
    log_determinant_ += 2 * std::log(product);
    product = 1;
  }
  positive_definite_ = std::isfinite(log_determinant_);
}

template <class Solve>
void Cholesky::solve_each(std::span<double> vectors, Solve kernel) const {
  double* padded = matrix_room(0, width_);
  for (size_t at = 0; at < vectors.size(); at += size_) {
    std::fill(std::copy_n(&vectors[at], size_, padded), padded + width_, 0.0);
    kernel(size_, width_, factor_.data(), reciprocals(), padded);
    std::copy_n(padded, size_, &vectors[at]);
  }
}

void Cholesky::solve_lower(std::span<double> vectors) const { solve_each(vectors, solve_transposed); }

void Cholesky::solve_upper(std::span<double> vectors) const { solve_each(vectors, solve_triangle); }

void Cholesky::solve(std::span<double> vectors) const {
  solve_lower(vectors);
  solve_upper(vectors);
}

const double* Cholesky::padded_whitening() const {
  double* padded = matrix_room(0, width_ * width_);
  std::fill_n(padded, width_ * width_, 0.0);
  invert_triangle(size_, width_, factor_.data(), reciprocals(), padded);
  return padded;
}

std::vector<double> Cholesky::whitening() const {
  const double* padded = padded_whitening();
  std::vector<double> matrix(size_ * size_);
  for (size_t i = 0; i < size_; ++i) std::copy_n(padded + i * width_, i + 1, &matrix[i * size_]);
  return matrix;
}

void Cholesky::add_inverse(double factor, std::span<double> symmetric) const {
  double* products = matrix_room(1, width_ * width_);
  sum_outer_products(padded_whitening(), size_, width_, true, products);
  add_lower_triangle(products, size_, factor, symmetric);
}

std::vector<double> Cholesky::inverse() const {
  std::vector<double> matrix(size_ * size_);
  add_inverse(1, matrix);
  for (size_t i = 0; i < size_; ++i) {
    for (size_t j = 0; j < i; ++j) matrix[j * size_ + i] = matrix[i * size_ + j];
  }
  return matrix;
}

void add_outer_products(std::span<const double> vectors, size_t size, double factor, std::span<double> symmetric) {
  constexpr size_t kAtOnce = 256;
  const size_t width = whole_panels(size);
  for (; !vectors.empty(); vectors = vectors.subspan(std::min(kAtOnce * size, vectors.size()))) {
    const size_t count = std::min(kAtOnce, vectors.size() / size);
    double* padded = matrix_room(0, count * width);
    for (size_t i = 0; i < count; ++i)
      std::fill(std::copy_n(&vectors[i * size], size, padded + i * width), padded + (i + 1) * width, 0.0);
    double* products = matrix_room(1, width * width);
    sum_outer_products(padded, count, width, false, products);
    add_lower_triangle(products, size, factor, symmetric);
  }
}

}  // namespace sortal
