// The vector loops of joint normal and heavy-tailed distributions. Rows lie in the lanes, but for the sums of products.
// A tile of cells is [feature][kTileRows] floats, and is read and written in whole runs of 32 rows.
#pragma once

#include <span>
#include <vector>

#include "kernels/rows/table.h"
#include "kernels/simd/summing.h"

namespace sortal {

inline constexpr size_t kPanel = 4;
inline constexpr size_t whole_panels(size_t size) { return (size + kPanel - 1) / kPanel * kPanel; }

// A matrix laid out for multiplying tiles.
struct Projection {
  Projection() = default;
  // `matrix` is [output][input]. If `lower`, it is triangular.
  Projection(std::span<const double> matrix, size_t input_count, bool lower);

  size_t inputs_of(size_t first_output) const { return triangular ? std::min(first_output + kPanel, inputs) : inputs; }

  size_t inputs = 0;
  size_t outputs = 0;
  bool triangular = false;
  std::vector<float> panels;  // [panel of outputs][input][output in the panel]
};

// Fills a tile with whole_panels(outputs) features.
void project(const Projection& matrix, const float* cells, size_t rows, float* projected);

// The squared length of matrix (cells - centre) for each row; with a null matrix, that of cells - centre.
void squared_lengths(const Projection* matrix, const float* cells, std::span<const float> centre, size_t rows,
                     float* squares);

// values[i] = ln(1 + values[i] * factor), in whole runs.
void log_one_plus(float factor, size_t rows, float* values);

// Adds peak - power * (square + doubt) to the score of each row whose square is not NaN. With a `spread` above 0, the
// logarithm of 1 + spread * (square + doubt) takes the place of that sum.
struct BellTerm {
  float peak, power, doubt, spread;
};
void add_bell_scores(const BellTerm& term, const float* squares, size_t rows, float* scores);

// The posterior of a hidden scale u, given a row's squared distance, as kernels/components/tails.h has it.
struct ScaleTerm {
  double freedom, dimensions;
  double log_scale, entropy;  // At distance 0.
};
// Rows with their squared distances and weights, and for each the weight times: u, ln u, and the row's other nats.
struct ScaledRows {
  // In whole vectors.
  void make_room(size_t count) {
    if (squares.size() >= count + kTileRows) return;
    squares.resize(count + kTileRows);
    for (std::vector<double>* values : {&weights, &scales, &log_scales, &nats}) values->resize(squares.size());
  }

  std::vector<float> squares;
  std::vector<double> weights, scales, log_scales, nats;
};
// Fills the last three for so many rows, and puts the last two on the grid.
void expect_scales(const ScaleTerm& term, size_t count, double grid, ScaledRows& rows);

// Adds constant - power * ln(floor + (z * slope + shift)^2) to the score of each row whose z is not missing.
struct StudentTerm {
  float slope, shift, floor, power, constant;
};
void add_student_scores(const StudentTerm& term, const float* cells, size_t rows, float* scores);

// Sums of products are the lower triangle of a matrix, in panels of rows that are each padded to the diagonal's panel.
inline constexpr size_t product_place(size_t i, size_t j) {
  const size_t panel = i / kPanel;
  return kPanel * (kPanel * panel * (panel + 1) / 2 + i % kPanel * (panel + 1)) + j;
}
inline constexpr size_t products_size(size_t size) { return product_place(whole_panels(size), 0); }

// A fused multiplication and addition puts each product on the grid for nothing, but would round a tie by the sum so
// far, and so by the order of the rows. Vectors are first multiplied by this, whose many digits leave no ties.
inline constexpr double kTieBreaker = 1 + 0x1.9e3779b97f4a7p-37;

// Turns a tile's cells into [row][whole_panels(size + 1)] numbers: the cells, a 1 and zeros, all times `factor`.
void turn_cells(const float* cells, size_t size, double factor, double* rows);

// Adds weight times x, on the grid, for each of some rows x of `width` numbers, a whole number of panels.
void add_weighted_rows(const double* rows, size_t width, std::span<const TileWeight> weights, double grid,
                       double* sums);

// Adds weights[i] x x' for each x = vectors[i], which has whole_panels(size) numbers, with each product on the grid.
void add_products(std::span<const double* const> vectors, const double* weights, size_t size, double grid,
                  double* sums);

}  // namespace sortal
