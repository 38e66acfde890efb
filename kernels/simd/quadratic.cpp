#include "kernels/simd/quadratic.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/quadratic.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// It must follow highway.h.
#include <hwy/contrib/math/math-inl.h>

#include "kernels/simd/turn-inl.h"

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

// For a triangle of up to two panels, whose inputs all fit in registers.
template <size_t kSize>
void few_squared_lengths(const float* HWY_RESTRICT panels, const float* cells, const float* HWY_RESTRICT centre,
                         size_t rows, float* HWY_RESTRICT squares) {
  const RowFloats d;
  for (size_t row = 0; row < rows; row += kFloatLanes) {
    RowVector centred[kSize];
    RowVector sum = hn::Zero(d);
    HWY_UNROLL(8)
    for (size_t output = 0; output < kSize; ++output) {
      centred[output] = hn::LoadU(d, cells + output * kTileRows + row) - hn::Set(d, centre[output]);
      const float* factors = panels + output / kPanel * kPanel * kPanel + output % kPanel;
      RowVector value = hn::Set(d, factors[0]) * centred[0];
      HWY_UNROLL(8)
      for (size_t i = 1; i <= output; ++i) value = hn::MulAdd(hn::Set(d, factors[i * kPanel]), centred[i], value);
      sum = hn::MulAdd(value, value, sum);
    }
    hn::StoreU(sum, d, squares + row);
  }
}

void squared_lengths_for(const Projection* matrix, const float* cells, std::span<const float> centre, size_t rows,
                         float* squares) {
  static constexpr std::array kFew = {few_squared_lengths<1>, few_squared_lengths<2>, few_squared_lengths<3>,
                                      few_squared_lengths<4>, few_squared_lengths<5>, few_squared_lengths<6>,
                                      few_squared_lengths<7>, few_squared_lengths<8>};
  if (matrix != nullptr && matrix->triangular && centre.size() <= kFew.size())
    return kFew[centre.size() - 1](matrix->panels.data(), cells, centre.data(), rows, squares);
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

void add_bell_scores_for(const BellTerm& given, const float* squares, size_t rows, float* scores) {
  const RowFloats d;
  const BellTerm term = given;
  for (size_t row = 0; row < rows; row += kFloatLanes) {
    const RowVector square = hn::LoadU(d, squares + row) + hn::Set(d, term.doubt);
    const RowVector fall =
        term.spread > 0 ? hn::Log(d, hn::MulAdd(square, hn::Set(d, term.spread), hn::Set(d, 1))) : square;
    const RowVector score = hn::NegMulAdd(fall, hn::Set(d, term.power), hn::Set(d, term.peak));
    hn::StoreU(hn::LoadU(d, scores + row) + hn::IfThenZeroElse(hn::IsNaN(square), score), d, scores + row);
  }
}

void expect_scales_for(const ScaleTerm& given, size_t count, double offset, ScaledRows& rows) {
  const hn::CappedTag<double, 8> d;
  const hn::Rebind<float, decltype(d)> floats;
  const ScaleTerm term = given;
  const auto grid = hn::Set(d, offset);
  for (size_t first = 0; first < count; first += kTileRows) {
    const size_t size = std::min(kTileRows, count - first);
    const float* squares = &rows.squares[first];
    const double* weights = &rows.weights[first];
    double* scales = &rows.scales[first];
    double* log_scales = &rows.log_scales[first];
    double* nats = &rows.nats[first];
    float logs[kTileRows];
    std::copy_n(squares, kTileRows, logs);
    log_one_plus_for(static_cast<float>(1 / term.freedom), size, logs);
    for (size_t i = 0; i < size; i += hn::Lanes(d)) {
      const auto weight = hn::LoadU(d, weights + i);
      const auto log_ratio = hn::PromoteTo(d, hn::LoadU(floats, logs + i));
      const auto log_scale = hn::Set(d, term.log_scale) - log_ratio;
      const auto wide = hn::Set(d, term.freedom) + hn::PromoteTo(d, hn::LoadU(floats, squares + i));
      const auto other = log_ratio - hn::Set(d, term.entropy) - hn::Set(d, term.dimensions / 2) * log_scale;
      hn::StoreU(weight * (hn::Set(d, term.freedom + term.dimensions) / wide), d, scales + i);
      hn::StoreU((weight * log_scale + grid) - grid, d, log_scales + i);
      hn::StoreU((weight * other + grid) - grid, d, nats + i);
    }
  }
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

void turn_cells_for(const float* cells, size_t size, double factor, double* rows) {
  static constexpr float kZeros[kTileRows] = {};
  float ones[kTileRows];
  std::fill_n(ones, kTileRows, 1.0F);
  const size_t width = whole_panels(size + 1);
  for (size_t first = 0; first < width; first += kPanel) {
    const float* columns[kPanel];
    for (size_t i = first; i < first + kPanel; ++i)
      columns[i - first] = i < size ? cells + i * kTileRows : i == size ? ones : kZeros;
    turn_to_doubles(columns, kTileRows, rows + first, width,
                    [factor](size_t /*row*/, hn::Vec<PanelDoubles> values)
                        HWY_ATTR { return values * hn::Set(PanelDoubles(), factor); });
  }
}

template <size_t kVectors>
HWY_INLINE void add_weighted_columns(const double* rows, size_t width, std::span<const TileWeight> weights, double grid,
                                     double* sums) {
  const PanelDoubles d;
  constexpr size_t kLanes = hn::MaxLanes(d);
  const auto offset = hn::Set(d, grid);
  hn::Vec<PanelDoubles> totals[kVectors];
  for (size_t i = 0; i < kVectors; ++i) totals[i] = hn::LoadU(d, sums + i * kLanes);
  for (const TileWeight& one : weights) {
    HWY_UNROLL(8)
    for (size_t i = 0; i < kVectors; ++i)
      totals[i] +=
          hn::MulAdd(hn::Set(d, one.weight), hn::LoadU(d, rows + one.row * width + i * kLanes), offset) - offset;
  }
  for (size_t i = 0; i < kVectors; ++i) hn::StoreU(totals[i], d, sums + i * kLanes);
}

void add_weighted_rows_for(const double* rows, size_t width, std::span<const TileWeight> weights, double grid,
                           double* sums) {
  constexpr size_t kLanes = hn::MaxLanes(PanelDoubles());
  size_t first = 0;
  for (; first + 8 * kLanes <= width; first += 8 * kLanes)
    add_weighted_columns<8>(rows + first, width, weights, grid, sums + first);
  for (; first < width; first += kLanes) add_weighted_columns<1>(rows + first, width, weights, grid, sums + first);
}

template <class V>
HWY_INLINE V add_on_grid(V left, V right, V sum, V offset) {
  return HWY_NATIVE_FMA ? hn::MulAdd(left, right, sum) : sum + ((left * right + offset) - offset);
}

// For up to two panels, whose sums all fit in registers.
template <size_t kSize>
void add_few_products(std::span<const double* const> vectors, const double* weights, double grid, double* sums) {
  const PanelDoubles d;
  constexpr size_t kLanes = hn::MaxLanes(d);
  constexpr size_t kVectors = whole_panels(kSize) / kLanes;
  const auto offset = hn::Set(d, grid);
  hn::Vec<PanelDoubles> block[kSize][kVectors];
  const auto for_each = [](auto visit) HWY_ATTR {
    HWY_UNROLL(8)
    for (size_t i = 0; i < kSize; ++i) {
      for (size_t v = 0; v < kVectors; ++v) {
        if (v * kLanes < whole_panels(i + 1)) visit(i, v);
      }
    }
  };
  for_each([&](size_t i, size_t v)
               HWY_ATTR { block[i][v] = hn::LoadU(d, sums + product_place(i, v * kLanes)) + offset; });
  for (const double* vector : vectors) {
    hn::Vec<PanelDoubles> weighted[kVectors];
    for (size_t v = 0; v < kVectors; ++v) weighted[v] = hn::LoadU(d, vector + v * kLanes) * hn::Set(d, *weights);
    for_each([&](size_t i, size_t v)
                 HWY_ATTR { block[i][v] = add_on_grid(hn::Set(d, vector[i]), weighted[v], block[i][v], offset); });
    ++weights;
  }
  for_each([&](size_t i, size_t v)
               HWY_ATTR { hn::StoreU(block[i][v] - offset, d, sums + product_place(i, v * kLanes)); });
}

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
      block[i] = add_on_grid(left, right, block[i], offset);
    }
    weighted += kPanel;
  }
  HWY_UNROLL(8)
  for (size_t i = 0; i < kPanel * kVectors; ++i) hn::StoreU(block[i] - offset, d, place(i));
}

void add_products_for(std::span<const double* const> all, const double* weights, size_t size, double grid,
                      double* sums) {
  static constexpr std::array kFew = {add_few_products<1>, add_few_products<2>, add_few_products<3>,
                                      add_few_products<4>, add_few_products<5>, add_few_products<6>,
                                      add_few_products<7>, add_few_products<8>};
  if (size <= kFew.size()) return kFew[size - 1](all, weights, grid, sums);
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
HWY_EXPORT(add_bell_scores_for);
HWY_EXPORT(expect_scales_for);
HWY_EXPORT(turn_cells_for);
HWY_EXPORT(add_weighted_rows_for);
HWY_EXPORT(add_products_for);

Projection::Projection(std::span<const double> matrix, size_t input_count, bool lower)
    : inputs(input_count), outputs(matrix.size() / inputs), triangular(lower) {
  const size_t count = whole_panels(outputs) / kPanel;
  panels.resize(kPanel * (lower ? kPanel * count * (count + 1) / 2 : count * inputs));
  float* panel = panels.data();
  for (size_t first = 0; first < outputs; panel += kPanel * inputs_of(first), first += kPanel) {
    for (size_t output = first; output < std::min(first + kPanel, outputs); ++output) {
      for (size_t input = 0; input < inputs_of(first); ++input)
        panel[input * kPanel + output - first] = static_cast<float>(matrix[output * inputs + input]);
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

void add_bell_scores(const BellTerm& term, const float* squares, size_t rows, float* scores) {
  HWY_DYNAMIC_DISPATCH(add_bell_scores_for)(term, squares, rows, scores);
}

void expect_scales(const ScaleTerm& term, size_t count, double grid, ScaledRows& rows) {
  HWY_DYNAMIC_DISPATCH(expect_scales_for)(term, count, grid, rows);
}

void turn_cells(const float* cells, size_t size, double factor, double* rows) {
  HWY_DYNAMIC_DISPATCH(turn_cells_for)(cells, size, factor, rows);
}

void add_weighted_rows(const double* rows, size_t width, std::span<const TileWeight> weights, double grid,
                       double* sums) {
  HWY_DYNAMIC_DISPATCH(add_weighted_rows_for)(rows, width, weights, grid, sums);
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
