#include "kernels/rows/numeric_cells.h"

#include <algorithm>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rows/numeric_cells.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kBatch = 256;
constexpr float kMissing = std::numeric_limits<float>::quiet_NaN();

// The plain loops here are vectorised by the compiler, once for each target.
void find_standard_values(const NumericScale& scale, const double* HWY_RESTRICT numbers, size_t count,
                          float* HWY_RESTRICT linear) {
  const double centre = scale.centre;
  const double inverse = 1 / scale.spread;
  constexpr auto kLinear = static_cast<float>(kLinearSpreads);
  int far = 0;
  for (size_t i = 0; i < count; ++i) {
    linear[i] = static_cast<float>((numbers[i] - centre) * inverse);
    far |= static_cast<int>(std::abs(linear[i]) > kLinear);
  }
  for (size_t i = 0; far != 0 && i < count; ++i) {
    if (std::abs(linear[i]) > kLinear) linear[i] = static_cast<float>(scale.standard(numbers[i]));
  }
}

// Reads and writes whole vectors. Returns whether any value is missing.
bool find_bins(const NumericScale& scale, const float* linear, size_t count, uint8_t* bins) {
  const hn::CappedTag<float, 16> floats;
  const hn::RebindToSigned<decltype(floats)> ints;
  const hn::Rebind<uint8_t, decltype(floats)> bytes;
  const auto missing_bin = hn::Set(ints, static_cast<int32_t>(scale.bins()));
  const std::span<const float> cuts = scale.cuts;
  auto any_missing = hn::FirstN(ints, 0);
  for (size_t i = 0; i < count; i += hn::Lanes(floats)) {
    const auto values = hn::Load(floats, linear + i);
    auto bin = hn::Zero(ints);
    for (const float cut : cuts) {
      bin = hn::IfThenElse(hn::RebindMask(ints, values >= hn::Set(floats, cut)), bin + hn::Set(ints, 1), bin);
    }
    const auto missing = hn::RebindMask(ints, hn::IsNaN(values));
    any_missing = hn::Or(any_missing, missing);
    hn::StoreU(hn::DemoteTo(bytes, hn::IfThenElse(missing, missing_bin, bin)), bytes, bins + i);
  }
  return !hn::AllFalse(ints, any_missing);
}

void take_out_spike(const NumericScale& scale, const double* HWY_RESTRICT numbers, size_t count,
                    float* HWY_RESTRICT linear, uint8_t* HWY_RESTRICT bins, uint8_t* HWY_RESTRICT flag) {
  const double spike = scale.spike.value();
  const auto missing_bin = static_cast<uint8_t>(scale.bins());
  for (size_t i = 0; i < count; ++i) flag[i] = static_cast<uint8_t>(numbers[i] == spike);
  for (size_t i = 0; i < count; ++i) linear[i] = flag[i] != 0 ? kMissing : linear[i];
  for (size_t i = 0; i < count; ++i) {
    bins[i] = flag[i] != 0 ? missing_bin - 1 : bins[i];
    flag[i] = bins[i] == missing_bin ? 2 : flag[i];
  }
}

void find_logarithms(const NumericScale& scale, const double* HWY_RESTRICT numbers, size_t count,
                     const float* HWY_RESTRICT linear, float* HWY_RESTRICT logarithm) {
  HWY_ALIGN double logs[kBatch];
  std::copy_n(numbers, count, logs);
  std::fill(logs + count, logs + kBatch, 1.0);
  const hn::CappedTag<double, 8> d;
  const auto shift = hn::Set(d, scale.log_shift);
  const auto least = hn::Set(d, kLeastWithLogarithm);
  const auto centre = hn::Set(d, scale.log_centre);
  const auto inverse = hn::Set(d, 1 / scale.log_spread);
  for (size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto shifted = hn::Load(d, logs + i) + shift;
    hn::Store((hn::Log(d, hn::IfThenElse(shifted > least, shifted, least)) - centre) * inverse, d, logs + i);
  }
  // Adding 0 times the standard value carries over its NaN.
  for (size_t i = 0; i < count; ++i) logarithm[i] = static_cast<float>(logs[i]) + 0 * linear[i];
}

bool encode_batch(const NumericScale& scale, const double* numbers, size_t count, const NumericCells& cells) {
  HWY_ALIGN float linear[kBatch];
  uint8_t bins[kBatch];
  std::fill(linear + count, linear + kBatch, 0.0F);
  find_standard_values(scale, numbers, count, linear);
  const bool missing = find_bins(scale, linear, count, bins);
  if (scale.spike) take_out_spike(scale, numbers, count, linear, bins, cells.flag);
  if (scale.has_log) find_logarithms(scale, numbers, count, linear, cells.logarithm);
  std::copy_n(linear, count, cells.linear);
  std::copy_n(bins, count, cells.bins);
  return missing;
}

bool encode_all(const NumericScale& scale, std::span<const double> numbers, const NumericCells& cells) {
  bool missing = false;
  for (size_t at = 0; at < numbers.size(); at += kBatch) {
    const auto from = [at](auto* start) { return start == nullptr ? nullptr : start + at; };
    missing |= encode_batch(scale, numbers.data() + at, std::min(kBatch, numbers.size() - at),
                            {from(cells.linear), from(cells.logarithm), from(cells.bins), from(cells.flag)});
  }
  return missing;
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(encode_all);

bool encode_numbers(const NumericScale& scale, std::span<const double> numbers, const NumericCells& cells) {
  return HWY_DYNAMIC_DISPATCH(encode_all)(scale, numbers, cells);
}

std::vector<float> axis_cells(const NumericScale& scale, std::span<const double> numbers) {
  std::vector<float> linear(numbers.size());
  std::vector<float> logarithm(numbers.size());
  std::vector<uint8_t> bins(numbers.size());
  std::vector<uint8_t> flags(numbers.size());
  encode_numbers(scale, numbers,
                 {linear.data(), scale.has_log ? logarithm.data() : nullptr, bins.data(), flags.data()});
  return scale.has_log ? logarithm : linear;
}

}  // namespace sortal
#endif
