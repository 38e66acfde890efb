// The line along which a numeric column's background is laid out: its standard logarithms if it has them, since they
// resolve values near zero, and otherwise its standard values.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/rows/numeric_scale.h"

namespace sortal {

class NumericAxis {
 public:
  // The scale must outlive the axis.
  explicit NumericAxis(const NumericScale& scale) : scale_(&scale) {}

  const NumericScale& scale() const { return *scale_; }

  double position(double value) const {
    return scale_->has_log ? scale_->standard_logarithm(value) : scale_->standard(value);
  }
  double value_at(double position) const { return scale_->value_of(position, scale_->has_log); }
  // The mean slope of ln(d value / d position) between two positions.
  double stretch(double low, double high) const {
    if (scale_->has_log) return scale_->log_spread;
    return (log_squeeze(high) - log_squeeze(low)) / (high - low);
  }

 private:
  const NumericScale* scale_;
};

}  // namespace sortal
