#include "kernels/simd/triangles.h"

#include <algorithm>
#include <cmath>

#include "kernels/simd/quadratic.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/triangles.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, kPanel>;
constexpr size_t kLanes = hn::MaxLanes(Doubles());

// One panel of a matrix's rows, by kVectors vectors of its columns.
template <size_t kVectors>
struct Patch {
  HWY_INLINE Patch(double* corner, size_t stride) : place(corner), width(stride) {
    HWY_UNROLL(8)
    for (size_t i = 0; i < kPanel * kVectors; ++i) values[i] = hn::LoadU(Doubles(), at(i));
  }

  // Takes off left[row] * right[column], for so many lines of two matrices.
  HWY_INLINE void subtract(const double* left, const double* right, size_t lines) {
    for (; lines > 0; --lines, left += width, right += width) {
      HWY_UNROLL(8)
      for (size_t i = 0; i < kPanel * kVectors; ++i) {
        values[i] = hn::NegMulAdd(hn::Set(Doubles(), left[i / kVectors]),
                                  hn::LoadU(Doubles(), right + i % kVectors * kLanes), values[i]);
      }
    }
  }

  // Multiplies by the inverse of the transpose of a corner of U.
  HWY_INLINE void solve(const double* corner, const double* reciprocals) {
    HWY_UNROLL(8)
    for (size_t i = 0; i < kPanel * kVectors; ++i) {
      const size_t row = i / kVectors;
      for (size_t above = 0; above < row; ++above) {
        values[i] = hn::NegMulAdd(hn::Set(Doubles(), corner[above * width + row]),
                                  values[above * kVectors + i % kVectors], values[i]);
      }
      values[i] *= hn::Set(Doubles(), reciprocals[row]);
    }
  }

  HWY_INLINE void store(double sign = 1) const {
    HWY_UNROLL(8)
    for (size_t i = 0; i < kPanel * kVectors; ++i) hn::StoreU(values[i] * hn::Set(Doubles(), sign), Doubles(), at(i));
  }

  HWY_INLINE double* at(size_t i) const { return place + i / kVectors * width + i % kVectors * kLanes; }

  double* place;
  size_t width;
  hn::Vec<Doubles> values[kPanel * kVectors];
};

// Calls use(patch, column) for patches that cover these columns of a panel of rows.
template <class Use>
HWY_INLINE void for_patches(double* panel, size_t width, size_t first, size_t end, Use use) {
  for (; first + 2 * kLanes <= end; first += 2 * kLanes) use(Patch<2>(panel + first, width), first);
  if (first < end) use(Patch<1>(panel + first, width), first);
}

bool factor_corner(size_t size, size_t width, double* corner, double* reciprocals) {
  for (size_t i = 0; i < size; ++i) {
    double* row = corner + i * width;
    if (!(row[i] > 0)) return false;
    const double inverse = 1 / row[i];
    for (size_t below = i + 1; below < size; ++below) {
      for (size_t j = below; j < size; ++j) corner[below * width + j] -= row[below] * row[j] * inverse;
    }
    reciprocals[i] = std::sqrt(row[i]) * inverse;
    for (size_t j = 0; j < size; ++j) row[j] *= j < i ? 0 : reciprocals[i];
  }
  return true;
}

bool factor_triangle_for(size_t size, size_t width, double* upper, double* reciprocals) {
  for (size_t first = 0; first < size; first += kPanel) {
    double* panel = upper + first * width;
    for_patches(panel, width, first, first + kPanel, [&](auto patch, size_t column) HWY_ATTR {
      patch.subtract(upper + first, upper + column, first);
      patch.store();
    });
    if (!factor_corner(std::min(kPanel, size - first), width, panel + first, reciprocals + first)) return false;
    for_patches(panel, width, first + kPanel, width, [&](auto patch, size_t column) HWY_ATTR {
      patch.subtract(upper + first, upper + column, first);
      patch.solve(panel + first, reciprocals + first);
      patch.store();
    });
  }
  return true;
}

void invert_triangle_for(size_t size, size_t width, const double* upper, const double* reciprocals, double* inverse) {
  for (size_t i = 0; i < size; ++i) inverse[i * (width + 1)] = 1;
  for (size_t first = 0; first < size; first += kPanel) {
    for_patches(inverse + first * width, width, 0, first + kPanel, [&](auto patch, size_t column) HWY_ATTR {
      const size_t line = std::min(column, first);
      patch.subtract(upper + line * width + first, inverse + line * width + column, first - line);
      patch.solve(upper + first * (width + 1), reciprocals + first);
      patch.store();
    });
  }
}

void solve_transposed_for(size_t size, size_t width, const double* upper, const double* reciprocals, double* vector) {
  const Doubles d;
  for (size_t first = 0; first < size; first += kPanel) {
    const double* panel = upper + first * width;
    double solved[kPanel];
    for (size_t i = 0; i < kPanel; ++i) {
      solved[i] = vector[first + i];
      for (size_t above = 0; above < i; ++above) solved[i] -= panel[above * width + first + i] * solved[above];
      vector[first + i] = solved[i] *= reciprocals[first + i];
    }
    for (size_t j = first + kPanel; j < width; j += kLanes) {
      auto rest = hn::LoadU(d, vector + j);
      for (size_t i = 0; i < kPanel; ++i)
        rest = hn::NegMulAdd(hn::Set(d, solved[i]), hn::LoadU(d, panel + i * width + j), rest);
      hn::StoreU(rest, d, vector + j);
    }
  }
}

void solve_triangle_for(size_t /*size*/, size_t width, const double* upper, const double* reciprocals, double* vector) {
  const Doubles d;
  for (size_t end = width; end > 0; end -= kPanel) {
    const size_t first = end - kPanel;
    const double* panel = upper + first * width;
    HWY_ALIGN double stripes[kPanel][kPanel];
    for (size_t lane = 0; lane < kPanel; lane += kLanes) {
      hn::Vec<Doubles> sums[kPanel] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
      for (size_t j = end + lane; j < width; j += kPanel) {
        for (size_t i = 0; i < kPanel; ++i)
          sums[i] = hn::MulAdd(hn::LoadU(d, panel + i * width + j), hn::LoadU(d, vector + j), sums[i]);
      }
      for (size_t i = 0; i < kPanel; ++i) hn::Store(sums[i], d, &stripes[i][lane]);
    }
    for (size_t i = kPanel; i-- > 0;) {
      double rest = vector[first + i] - ((stripes[i][0] + stripes[i][1]) + (stripes[i][2] + stripes[i][3]));
      for (size_t j = first + i + 1; j < end; ++j) rest -= panel[i * width + j] * vector[j];
      vector[first + i] = rest * reciprocals[first + i];
    }
  }
}

void sum_outer_products_for(const double* vectors, size_t count, size_t width, bool lower, double* products) {
  for (size_t first = 0; first < width; first += kPanel) {
    for (size_t row = first; row < first + kPanel; ++row) std::fill_n(products + row * width, first + kPanel, 0.0);
    const size_t line = lower ? std::min(first, count) : 0;
    for_patches(products + first * width, width, 0, first + kPanel, [&](auto patch, size_t column) HWY_ATTR {
      patch.subtract(vectors + line * width + first, vectors + line * width + column, count - line);
      patch.store(-1);
    });
  }
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(factor_triangle_for);
HWY_EXPORT(invert_triangle_for);
HWY_EXPORT(solve_transposed_for);
HWY_EXPORT(solve_triangle_for);
HWY_EXPORT(sum_outer_products_for);

bool factor_triangle(size_t size, size_t width, double* upper, double* reciprocals) {
  return HWY_DYNAMIC_DISPATCH(factor_triangle_for)(size, width, upper, reciprocals);
}

void invert_triangle(size_t size, size_t width, const double* upper, const double* reciprocals, double* inverse) {
  HWY_DYNAMIC_DISPATCH(invert_triangle_for)(size, width, upper, reciprocals, inverse);
}

void solve_transposed(size_t size, size_t width, const double* upper, const double* reciprocals, double* vector) {
  HWY_DYNAMIC_DISPATCH(solve_transposed_for)(size, width, upper, reciprocals, vector);
}

void solve_triangle(size_t size, size_t width, const double* upper, const double* reciprocals, double* vector) {
  HWY_DYNAMIC_DISPATCH(solve_triangle_for)(size, width, upper, reciprocals, vector);
}

void sum_outer_products(const double* vectors, size_t count, size_t width, bool lower, double* products) {
  HWY_DYNAMIC_DISPATCH(sum_outer_products_for)(vectors, count, width, lower, products);
}

}  // namespace sortal
#endif
