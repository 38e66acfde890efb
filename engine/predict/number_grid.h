// The numbers that a column could hold: steps of its precision, from its lowest value.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/rows/numeric_scale.h"

namespace sortal {

class NumberGrid {
 public:
  explicit NumberGrid(const NumericRange& range) : range_(range) {
    const auto whole = [](double number) { return std::abs(number - std::round(number)) <= 1e-13 * std::abs(number); };
    while (power_ < 1e22 && !(whole(range.precision * power_) && whole(range.low * power_))) power_ *= 10;
  }

  double step() const { return range_.precision; }

  // The result prints with no more decimals than the column's values had.
  double nearest(double value) const {
    const double steps = std::round((value - range_.low) / range_.precision);
    if (!(std::abs(steps) < 1e14)) return value;
    const double stepped = range_.low + steps * range_.precision;
    return std::abs(stepped * power_) < 1e15 ? std::round(stepped * power_) / power_ + 0.0 : stepped;
  }

  // The same, but never outside the values seen.
  double nearest_seen(double value) const { return std::clamp(nearest(value), range_.low, range_.high); }

 private:
  NumericRange range_;
  double power_ = 1;  // The power of ten that makes every step whole.
};

}  // namespace sortal
