#include "engine/html/axis.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace sortal {
namespace {

constexpr double kMostSteps = 6;

std::vector<double> linear_ticks(double low, double high) {
  // A range at the limit of precision has no room for distinct ticks.
  if (high - low <= std::abs(high) * 1e-12) high = low + std::max(1.0, std::abs(low) * 1e-3);
  const double least_step = (high - low) / kMostSteps;
  const double power = std::pow(10, std::floor(std::log10(least_step)));
  const double ratio = least_step / power;
  const double step = power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
  std::vector<double> ticks;
  const auto last = static_cast<int64_t>(std::ceil(high / step - 1e-9));
  for (auto i = static_cast<int64_t>(std::floor(low / step + 1e-9)); i <= last; ++i) ticks.push_back(i * step);
  return ticks;
}

std::vector<double> power_ticks(double low, double high) {
  const int first = static_cast<int>(std::floor(std::log10(low)));
  const int last = std::max(first + 1, static_cast<int>(std::ceil(std::log10(high))));
  const int stride = static_cast<int>(std::ceil((last - first) / kMostSteps));
  std::vector<double> ticks;
  for (int power = first; power < last + stride; power += stride) ticks.push_back(std::pow(10, power));
  return ticks;
}

}  // namespace

Axis::Axis(AxisScale scale, double low, double high) : scale_(scale) {
  if (scale == AxisScale::kLinear) {
    ticks_ = linear_ticks(low, high);
  } else if (scale == AxisScale::kLog) {
    ticks_ = power_ticks(low, high);
  } else {
    ticks_ = power_ticks(10, std::max(high, 10.0));
    if (high <= 10) ticks_ = {1, 10};
    ticks_.insert(ticks_.begin(), 0);
  }
}

bool Axis::can_show(AxisScale scale, double value) {
  return std::isfinite(value) && (scale == AxisScale::kLinear || (scale == AxisScale::kLog ? value > 0 : value >= 0));
}

double Axis::stretched(double value) const {
  if (scale_ == AxisScale::kLinear) return value;
  return scale_ == AxisScale::kLog ? std::log(value) : std::log1p(value);
}

double Axis::position(double value) const {
  const double first = stretched(ticks_.front());
  return (stretched(value) - first) / (stretched(ticks_.back()) - first);
}

std::string Axis::tick_label(double tick) const {
  const double size = std::abs(tick);
  const bool power = scale_ != AxisScale::kLinear;
  if (power && size != 0 && (size >= 1e5 || size < 1e-3)) return fmt::format("1e{:.0f}", std::log10(size));
  return fmt::format("{:.12g}", tick);
}

}  // namespace sortal
