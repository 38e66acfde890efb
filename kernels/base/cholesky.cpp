#include "kernels/base/cholesky.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cmath>

namespace sortal {
namespace {

// Eigen stores column after column, so our lower triangle is its upper one, and its view of the factor is L'.
using MatrixView = Eigen::Map<Eigen::MatrixXd>;
using ConstMatrixView = Eigen::Map<const Eigen::MatrixXd>;

Eigen::Index index_of(size_t size) { return static_cast<Eigen::Index>(size); }

// The order of a sum may follow from its address, so vectors are copied to memory that is always aligned alike.
template <class Triangle>
void solve_with(const Triangle& triangle, std::span<double> vectors) {
  if (vectors.empty()) return;
  MatrixView given(vectors.data(), triangle.rows(), index_of(vectors.size()) / triangle.rows());
  if (given.cols() == 1) {
    Eigen::VectorXd one = given;
    triangle.solveInPlace(one);
    given = one;
    return;
  }
  Eigen::MatrixXd all = given;
  triangle.solveInPlace(all);
  given = all;
}

std::vector<double> identity_matrix(size_t size) {
  std::vector<double> matrix(size * size);
  for (size_t i = 0; i < size; ++i) matrix[i * (size + 1)] = 1;
  return matrix;
}

}  // namespace

Cholesky::Cholesky(std::vector<double> symmetric, size_t size) : size_(size), factor_(std::move(symmetric)) {
  MatrixView matrix(factor_.data(), index_of(size), index_of(size));
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>, Eigen::Upper> in_place(matrix);
  double product = 1;
  for (size_t i = 0; i < size; ++i) {
    product *= factor_[i * (size + 1)];
    if (product > 1e-100 && product < 1e100 && i + 1 < size) continue;
    log_determinant_ += 2 * std::log(product);
    product = 1;
  }
  positive_definite_ = in_place.info() == Eigen::Success && std::isfinite(log_determinant_);
}

void Cholesky::solve_lower(std::span<double> vectors) const {
  const ConstMatrixView upper(factor_.data(), index_of(size_), index_of(size_));
  solve_with(upper.transpose().triangularView<Eigen::Lower>(), vectors);
}

void Cholesky::solve_upper(std::span<double> vectors) const {
  const ConstMatrixView upper(factor_.data(), index_of(size_), index_of(size_));
  solve_with(upper.triangularView<Eigen::Upper>(), vectors);
}

void Cholesky::solve(std::span<double> vectors) const {
  solve_lower(vectors);
  solve_upper(vectors);
}

std::vector<double> Cholesky::whitening() const {
  std::vector<double> matrix = identity_matrix(size_);
  solve_upper(matrix);
  return matrix;
}

std::vector<double> Cholesky::inverse() const {
  std::vector<double> matrix(size_ * size_);
  add_outer_products(whitening(), size_, 1, matrix);
  for (size_t i = 0; i < size_; ++i) {
    for (size_t j = 0; j < i; ++j) matrix[j * size_ + i] = matrix[i * size_ + j];
  }
  return matrix;
}

void add_outer_products(std::span<const double> vectors, size_t size, double factor, std::span<double> symmetric) {
  if (vectors.empty()) return;
  const Eigen::MatrixXd columns = ConstMatrixView(vectors.data(), index_of(size), index_of(vectors.size() / size));
  MatrixView(symmetric.data(), index_of(size), index_of(size))
      .selfadjointView<Eigen::Upper>()
      .rankUpdate(columns, factor);
}

}  // namespace sortal
