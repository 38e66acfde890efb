// The scale of one axis of a chart, widened to round numbers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sortal {

enum class AxisScale : uint8_t {
  kLinear,
  kLog,
  kLogFromZero,  // log(1 + x): for gaps that span many powers of ten, and may close.
};

class Axis {
 public:
  // Covers `low` to `high`, which the scale must be able to show. They may be equal.
  Axis(AxisScale scale, double low, double high);

  static bool can_show(AxisScale scale, double value);

  // From 0 at the first tick to 1 at the last.
  double position(double value) const;
  const std::vector<double>& ticks() const { return ticks_; }
  // The shortest text that tells this tick from its neighbours.
  std::string tick_label(double tick) const;

 private:
  double stretched(double value) const;

  AxisScale scale_;
  std::vector<double> ticks_;
};

}  // namespace sortal
