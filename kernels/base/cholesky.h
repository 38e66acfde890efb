// Cholesky's factorisation. Matrices are square and stored row after row.
#pragma once

#include <span>
#include <vector>

namespace sortal {

class Cholesky {
 public:
  Cholesky() = default;
  // Reads only the lower triangle.
  Cholesky(const std::vector<double>& symmetric, size_t size);

  size_t size() const { return size_; }
  // If not, nothing else may be asked.
  bool positive_definite() const { return positive_definite_; }
  double log_determinant() const { return log_determinant_; }

  // For the factor L, these replace each of some vectors, laid end to end, by L^-1 x, by L'^-1 x, and by both.
  void solve_lower(std::span<double> vectors) const;
  void solve_upper(std::span<double> vectors) const;
  void solve(std::span<double> vectors) const;

  // L^-1, with zeros above the diagonal.
  std::vector<double> whitening() const;
  std::vector<double> inverse() const;
  // Adds `factor` times the inverse to a lower triangle.
  void add_inverse(double factor, std::span<double> symmetric) const;

 private:
  const double* reciprocals() const { return factor_.data() + width_ * width_; }
  // It lies in the thread's scratch space.
  const double* padded_whitening() const;
  template <class Solve>
  void solve_each(std::span<double> vectors, Solve kernel) const;

  size_t size_ = 0;
  size_t width_ = 0;
  std::vector<double> factor_;  // L' as kernels/simd/triangles.h has it, and then the reciprocals of its diagonal.
  bool positive_definite_ = false;
  double log_determinant_ = 0;
};

// Adds `factor` times x x' to the lower triangle, for each of the vectors, which are laid end to end.
void add_outer_products(std::span<const double> vectors, size_t size, double factor, std::span<double> symmetric);

}  // namespace sortal
