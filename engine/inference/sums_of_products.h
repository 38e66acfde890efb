// Sums over rows whose sizes have no bound that is known beforehand, and which therefore cannot be put on a grid.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "kernels/base/parallel.h"
#include "kernels/simd/quadratic.h"

namespace sortal {

// add(first, end, sums) adds a run of rows to so many sums. The runs are added up in order, so the workers change
// nothing.
std::vector<double> sum_in_order(size_t rows, size_t sums, const Workers& workers,
                                 const std::function<void(size_t first, size_t end, double* sums)>& add);

// Adds weight x x' to some sums, for one vector x after another. The sums are whole once it is destroyed.
class Products {
 public:
  static size_t slots(size_t size) { return products_size(size); }
  // The symmetric matrix of the first so many entries of the vectors.
  static std::vector<double> matrix(const double* sums, size_t size);

  Products(size_t size, double* sums) : size_(size), sums_(sums), room_(kTileRows * whole_panels(size)) {}
  Products(const Products&) = delete;
  Products& operator=(const Products&) = delete;
  ~Products() { flush(); }

  // The next vector, all of which the caller must fill in.
  std::span<double> add(double weight) {
    if (held_ == kTileRows) flush();
    weights_[held_] = weight;
    return {&room_[held_++ * whole_panels(size_)], size_};
  }

 private:
  void flush();

  size_t size_;
  double* sums_;
  std::vector<double> room_;
  std::array<double, kTileRows> weights_{};
  size_t held_ = 0;
};

}  // namespace sortal
