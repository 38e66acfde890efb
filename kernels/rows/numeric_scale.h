// How a numeric column is centred, scaled and cut into bins. It is settled once, before any partition.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace sortal {

// A scale is settled from at most this many rows, drawn by global row number; from all rows of a smaller table.
inline constexpr size_t kScaleSampleRows = 8192;

inline constexpr double kLinearSpreads = 256;

inline constexpr double kLeastWithLogarithm = 1e-300;

// The log of the factor by which standard values are squeezed at this one.
inline double log_squeeze(double standard) { return std::max(std::abs(standard) / kLinearSpreads - 1, 0.0); }

// What is known of the whole column.
struct NumericRange {
  double low = 0;
  double high = 0;
  double precision = 1;  // The step e between values that could have been written. Probability is density times e.
  bool counts = false;   // Whole numbers, none below zero, which may take the Poisson code.
};

struct NumericScale {
  NumericRange range;
  std::optional<double> spike;  // A value that fills much of the column. It is a flag, apart from the other values.
  double centre = 0;            // Standard values are (x - centre) / spread.
  double spread = 1;
  bool has_log = false;  // Whether the log-normal code applies, on (ln(x + log_shift) - log_centre) / log_spread.
  double log_shift = 0;
  double log_centre = 0;
  double log_spread = 1;
  // At most 1: how wide a class is expected to be, in spreads. It is less where the values lie in tight groups.
  double width = 1;
  double log_width = 1;
  // Where values are heaped on round numbers: the step, in spreads, that hides the heaps. No class is narrower.
  double grain = 0;
  double log_grain = 0;
  std::vector<double> ties;  // Other values that are too common for a heap, in rising order.
  std::vector<float> cuts;   // Rising standard values. A value's bin is the number of cuts at or below it.

  // Standard values are linear within kLinearSpreads and logarithmic beyond, so that no outlier swamps a sum.
  double standard(double value) const;
  double value_of(double standard, bool logarithm = false) const;
  // A new row may hold a value with no logarithm, which then counts as very small.
  double standard_logarithm(double value) const;
  size_t bins() const { return cuts.size() + 1 + (spike ? 1 : 0); }  // The spike is the last bin.
};

// `values` may hold NaN for missing cells. `weights` is empty, or has one weight for each value.
NumericScale settle_scale(const NumericRange& range, std::span<const double> values, std::span<const double> weights);

}  // namespace sortal
