#include "kernels/simd/quadratic.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/quadratic.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// It must follow highway.h.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using RowFloats = hn::CappedTag<float, 16>;
using RowVector = hn::Vec<RowFloats>;
constexpr size_t kFloatLanes = hn::MaxLanes(RowFloats());

// Calls use(output, vector of the two, values) for two vectors of rows. Their cells are `stride` apart.
template <class Use>
HWY_INLINE void multiply(const Projection& matrix, const float* cells, size_t stride, Use use) {
  const RowFloats d;
  const float* factor = matrix.panels.data();
  for (size_t first = 0; first < matrix.outputs; first += kPanel) {
    RowVector sums[2 * kPanel];
    for (RowVector& sum : sums) sum = hn::Zero(d);
    const float* input = cells;
    for (size_t left = matrix.inputs_of(first); left > 0; --left, input += stride, factor += kPanel) {
      const RowVector both[2] = {hn::LoadU(d, input), hn::LoadU(d, input + kFloatLanes)};
      HWY_UNROLL(8)
      for (size_t i = 0; i < 2 * kPanel; ++i) sums[i] = hn::MulAdd(hn::Set(d, factor[i / 2]), both[i % 2], sums[i]);
    }
    HWY_UNROLL(8)
    for (size_t i = 0; i < 2 * kPanel; ++i) use(first + i / 2, i % 2, sums[i]);
  }
}

void project_for(const Projection& matrix, const float* cells, size_t rows, float* projected) {
  for (size_t row = 0; row < rows; row += 2 * kFloatLanes) {
    multiply(matrix, cells + row, kTileRows, [&](size_t output, size_t half, RowVector values) HWY_ATTR {
      hn::StoreU(values, RowFloats(), projected + output * kTileRows + row + half * kFloatLanes);
    });
  }
}

void squared_lengths_for(const Projection* matrix, const float* cells, std::span<const float> centre, size_t rows,
                         float* squares) {
  const RowFloats d;
  thread_local std::vector<float> room;
  room.resize(std::max(room.size(), 2 * kFloatLanes * centre.size()));
  float* centred = room.data();
  for (size_t row = 0; row < rows; row += 2 * kFloatLanes) {
    RowVector sums[2] = {hn::Zero(d), hn::Zero(d)};
    const auto add_square = [&](size_t /*output*/, size_t half, RowVector values)
                                HWY_ATTR { sums[half] = hn::MulAdd(values, values, sums[half]); };
    for (size_t i = 0; i < centre.size(); ++i) {
      HWY_UNROLL(2)
      for (size_t half = 0; half < 2; ++half) {
        const RowVector values = hn::LoadU(d, cells + i * kTileRows + row + half * kFloatLanes) - hn::Set(d, centre[i]);
        matrix == nullptr ? add_square(i, half, values) : hn::StoreU(values, d, centred + (2 * i + half) * kFloatLanes);
      }
    }
    if (matrix != nullptr) multiply(*matrix, centred, 2 * kFloatLanes, add_square);
    hn::StoreU(sums[0], d, squares + row);
    hn::StoreU(sums[1], d, squares + row + kFloatLanes);
  }
}

void log_one_plus_for(float factor, size_t rows, float* values) {
  const RowFloats d;
  for (size_t row = 0; row < rows; row += kFloatLanes)
    hn::StoreU(hn::Log(d, hn::MulAdd(hn::LoadU(d, values + row), hn::Set(d, factor), hn::Set(d, 1))), d, values + row);
}

void add_student_scores_for(const StudentTerm& term, const float* cells, size_t rows, float* scores) {
  const RowFloats d;
  for (size_t row = 0; row < rows; row += kFloatLanes) {
    const RowVector z = hn::LoadU(d, cells + row);
    const RowVector line = hn::MulAdd(z, hn::Set(d, term.slope), hn::Set(d, term.shift));
    const RowVector logs = hn::Log(d, hn::MulAdd(line, line, hn::Set(d, term.floor)));
    const RowVector score = hn::NegMulAdd(logs, hn::Set(d, term.power), hn::Set(d, term.constant));
    hn::StoreU(hn::LoadU(d, scores + row) + hn::IfThenZeroElse(hn::IsNaN(z), score), d, scores + row);
  }
}

using PanelDoubles = hn::CappedTag<double, kPanel>;

// One panel of rows, by kVectors vectors of columns. The sums carry the grid's offset while they grow.
template <size_t kVectors>
HWY_INLINE void add_product_block(std::span<const double* const> vectors, const double* weighted, size_t column,
                                  double grid, size_t width, double* sums) {
  const PanelDoubles d;
  constexpr size_t kLanes = hn::MaxLanes(d);
  const auto offset = hn::Set(d, grid);
  hn::Vec<PanelDoubles> block[kPanel * kVectors];
  const auto place = [&](size_t i) { return sums + i / kVectors * width + column + i % kVectors * kLanes; };
  HWY_UNROLL(8)
  for (size_t i = 0; i < kPanel * kVectors; ++i) block[i] = hn::LoadU(d, place(i)) + offset;
  for (const double* vector : vectors) {
    HWY_UNROLL(8)
    for (size_t i = 0; i < kPanel * kVectors; ++i) {
      const auto left = hn::Set(d, weighted[i / kVectors]);
      const auto right = hn::LoadU(d, vector + column + i % kVectors * kLanes);
      block[i] = HWY_NATIVE_FMA ? hn::MulAdd(left, right, block[i]) : block[i] + ((left * right + offset) - offset);
    }
    weighted += kPanel;
  }
  HWY_UNROLL(8)
  for (size_t i = 0; i < kPanel * kVectors; ++i) hn::StoreU(block[i] - offset, d, place(i));
}

void add_products_for(std::span<const double* const> all, const double* weights, size_t size, double grid,
                      double* sums) {
  const PanelDoubles d;
  constexpr size_t kLanes = hn::MaxLanes(d);
  for (size_t start = 0; start < all.size(); start += kTileRows) {
    const std::span<const double* const> vectors = all.subspan(start, std::min(kTileRows, all.size() - start));
    for (size_t first = 0; first < size; first += kPanel) {
      HWY_ALIGN double weighted[kTileRows * kPanel];
      for (size_t i = 0; i < vectors.size(); ++i) {
        for (size_t lane = 0; lane < kPanel; lane += kLanes)
          hn::Store(hn::LoadU(d, vectors[i] + first + lane) * hn::Set(d, weights[start + i]), d,
                    weighted + i * kPanel + lane);
      }
      const size_t width = first + kPanel;
      double* panel = sums + product_place(first, 0);
      size_t column = 0;
      for (; column + 2 * kLanes <= width; column += 2 * kLanes)
        add_product_block<2>(vectors, weighted, column, grid, width, panel);
      if (column < width) add_product_block<1>(vectors, weighted, column, grid, width, panel);
    }
  }
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(project_for);
HWY_EXPORT(squared_lengths_for);
HWY_EXPORT(log_one_plus_for);
HWY_EXPORT(add_student_scores_for);
HWY_EXPORT(add_products_for);

Projection::Projection(std::span<const double> matrix, size_t input_count, bool lower)
    : inputs(input_count), outputs(matrix.size() / inputs), triangular(lower) {
  panels.reserve(whole_panels(outputs) * inputs);
  for (size_t first = 0; first < outputs; first += kPanel) {
    for (size_t input = 0; input < inputs_of(first); ++input) {
      for (size_t output = first; output < first + kPanel; ++output)
        panels.push_back(output < outputs ? static_cast<float>(matrix[output * inputs + input]) : 0);
    }
  }
}

void project(const Projection& matrix, const float* cells, size_t rows, float* projected) {
  HWY_DYNAMIC_DISPATCH(project_for)(matrix, cells, rows, projected);
}

void squared_lengths(const Projection* matrix, const float* cells, std::span<const float> centre, size_t rows,
                     float* squares) {
  HWY_DYNAMIC_DISPATCH(squared_lengths_for)(matrix, cells, centre, rows, squares);
}

void log_one_plus(float factor, size_t rows, float* values) {
  HWY_DYNAMIC_DISPATCH(log_one_plus_for)(factor, rows, values);
}

void add_student_scores(const StudentTerm& term, const float* cells, size_t rows, float* scores) {
  HWY_DYNAMIC_DISPATCH(add_student_scores_for)(term, cells, rows, scores);
}

void add_products(std::span<const double* const> vectors, const double* weights, size_t size, double grid,
                  double* sums) {
  HWY_DYNAMIC_DISPATCH(add_products_for)(vectors, weights, size, grid, sums);
}

}  // namespace sortal
#endif
