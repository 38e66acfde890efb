// The range of some doubles, and their NaNs, in one pass.
#pragma once

#include <cstddef>
#include <limits>
#include <span>

namespace sortal {

struct NumberSummary {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  size_t nans = 0;
  bool tagged = false;  // Some NaN has a tag other than 0.
  bool whole = true;
};

NumberSummary summarise_numbers(std::span<const double> numbers);

}  // namespace sortal
