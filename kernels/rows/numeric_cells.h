// Turns the numbers of a column into the cells of its features.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/rows/numeric_scale.h"

namespace sortal {

// One cell for each number. `logarithm` and `flag` are null where the column has no such feature.
struct NumericCells {
  float* linear = nullptr;
  float* logarithm = nullptr;
  uint8_t* bins = nullptr;
  uint8_t* flag = nullptr;
};

// Returns whether any number is missing.
bool encode_numbers(const NumericScale& scale, std::span<const double> numbers, const NumericCells& cells);

// The cells that these numbers have along the column's axis: in its logarithms if it has them.
std::vector<float> axis_cells(const NumericScale& scale, std::span<const double> numbers);

}  // namespace sortal
