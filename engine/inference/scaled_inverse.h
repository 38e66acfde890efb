// The algebra of covariances whose entries differ greatly in size, and which may be singular. Matrices are stored row
// after row.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/inference/findings.h"

namespace sortal {

// Of a symmetric matrix, scaled to a diagonal of ones and given a tiny ridge.
struct ScaledInverse {
  ScaledInverse(std::vector<double> symmetric, size_t size);

  std::vector<double> matrix;
  // For each entry of the diagonal: how many times larger it is than if the rest of its row were 0. It is huge along a
  // direction in which the matrix is singular.
  std::vector<double> inflation;
  bool positive_definite = false;  // If not, the ridge was made as large as it had to be.
};

// Of a square matrix. Empty if it is nearly singular.
std::vector<double> inverse_transpose(std::span<const double> square, size_t size);

// `left` has so many columns, and `right` as many rows.
std::vector<double> matrix_product(std::span<const double> left, std::span<const double> right, size_t size);

// outer inner outer', where `inner` is symmetric and of this size.
std::vector<double> sandwich(std::span<const double> outer, std::span<const double> inner, size_t size);

// That these estimates, with this covariance, are all 0.
ColumnTest wald_test(std::string column, std::span<const double> estimates, std::vector<double> covariance);

}  // namespace sortal
