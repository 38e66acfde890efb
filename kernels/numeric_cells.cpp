#include "kernels/numeric_cells.h"

#include <algorithm>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/numeric_cells.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kBatch = 256;
constexpr float kMissing = std::numeric_limits<float>::quiet_NaN();

// The plain loops below are vectorised by the compiler, once for each target.
bool encode_batch(const NumericScale& scale, const double* HWY_RESTRICT numbers, size_t count, NumericCells cells) {
  float* HWY_RESTRICT linear = cells.linear;
  const double centre = scale.centre;
  const double inverse = 1 / scale.spread;
  for (size_t i = 0; i < count; ++i) linear[i] = static_cast<float>((numbers[i] - centre) * inverse);
  int unusual = 0;
  for (size_t i = 0; i < count; ++i) unusual |= std::abs(linear[i]) <= static_cast<float>(kLinearSpreads) ? 0 : 1;

  HWY_ALIGN int32_t bins[kBatch] = {};
  for (const float cut : scale.cuts) {
    for (size_t i = 0; i < count; ++i) bins[i] += linear[i] >= cut ? 1 : 0;
  }
  const auto missing_bin = static_cast<int32_t>(scale.bins());
  bool missing = false;
  for (size_t i = 0; unusual != 0 && i < count; ++i) {
    if (std::abs(linear[i]) <= static_cast<float>(kLinearSpreads)) continue;
    if (std::isnan(numbers[i])) {
      missing = true;
      bins[i] = missing_bin;
    } else {
      linear[i] = static_cast<float>(scale.standard(numbers[i]));
      bins[i] =
          static_cast<int32_t>(std::upper_bound(scale.cuts.begin(), scale.cuts.end(), linear[i]) - scale.cuts.begin());
    }
  }
  if (scale.spike) {
    for (size_t i = 0; i < count; ++i) {
      const bool at_spike = numbers[i] == *scale.spike;
      cells.flag[i] = bins[i] == missing_bin ? 2 : at_spike ? 1 : 0;
      bins[i] = at_spike ? missing_bin - 1 : bins[i];
      linear[i] = at_spike ? kMissing : linear[i];
    }
  }
  for (size_t i = 0; i < count; ++i) cells.bins[i] = static_cast<uint8_t>(bins[i]);

  if (cells.logarithm != nullptr) {
    HWY_ALIGN double logs[kBatch];
    std::fill(logs + count, logs + kBatch, 1.0);
    for (size_t i = 0; i < count; ++i) logs[i] = std::max(kLeastWithLogarithm, numbers[i] + scale.log_shift);
    const hn::CappedTag<double, 8> d;
    for (size_t i = 0; i < count; i += hn::Lanes(d)) hn::Store(hn::Log(d, hn::Load(d, logs + i)), d, logs + i);
    for (size_t i = 0; i < count; ++i) {
      const auto standard = static_cast<float>((logs[i] - scale.log_centre) / scale.log_spread);
      cells.logarithm[i] = std::isnan(linear[i]) ? kMissing : standard;
    }
  }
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
