// The vector loops of Cholesky's factorisation A = U'U. Matrices are squares of doubles, row after row, whose `width`
// is a whole number of panels, and which are zero beyond `size`. Sums have one order on every target.
#pragma once

#include <cstddef>

namespace sortal {

// Turns the upper triangle of A into U, and sets the reciprocals of its diagonal. Returns false if A is not positive
// definite.
bool factor_triangle(size_t size, size_t width, double* upper, double* reciprocals);

// Sets a matrix of zeros to the inverse of U', which is lower triangular.
void invert_triangle(size_t size, size_t width, const double* upper, const double* reciprocals, double* inverse);

// Replace a vector of `width` numbers by the inverse of U', or of U, times it.
void solve_transposed(size_t size, size_t width, const double* upper, const double* reciprocals, double* vector);
void solve_triangle(size_t size, size_t width, const double* upper, const double* reciprocals, double* vector);

// Sets the lower triangle of `products` to the sum of x x' over `count` vectors of `width` numbers. If `lower`, the
// vectors are the rows of a lower triangle.
void sum_outer_products(const double* vectors, size_t count, size_t width, bool lower, double* products);

}  // namespace sortal
