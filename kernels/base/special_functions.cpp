#include "kernels/base/special_functions.h"

#include <algorithm>
#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/base/special_functions.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#ifndef SORTAL_STIRLING_SERIES
#define SORTAL_STIRLING_SERIES
namespace sortal {
// Both functions climb to x + 8 by their recurrences. There Stirling's series, in powers of 1/x^2, needs six terms.
constexpr int kClimb = 8;
constexpr double kLogGammaSeries[] = {-691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12};
constexpr double kDigammaSeries[] = {-691.0 / 32760, 1.0 / 132, -1.0 / 240, 1.0 / 252, -1.0 / 120, 1.0 / 12};
constexpr double kHalfLogTwoPi = 0.91893853320467274178;
}  // namespace sortal
#endif

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kStripes = 8;
using Doubles = hn::CappedTag<double, kStripes>;
using Vector = hn::Vec<Doubles>;

HWY_INLINE Vector all(double value) { return hn::Set(Doubles(), value); }

HWY_INLINE Vector series(const double (&terms)[6], Vector square) {
  Vector sum = all(terms[0]);
  for (int i = 1; i < 6; ++i) sum = hn::MulAdd(sum, square, all(terms[i]));
  return sum;
}

template <Function kFunction>
HWY_INLINE Vector apply(Vector x) {
  if constexpr (kFunction == Function::kLog) return hn::Log(Doubles(), x);
  // With u = x (x + 7), the product x (x + 1) ... (x + 7) is u (u + 6) (u + 10) (u + 12).
  const Vector u = x * (x + all(7));
  const Vector low = u * (u + all(6));
  const Vector high = (u + all(10)) * (u + all(12));
  const Vector y = x + all(kClimb);
  const Vector inverse = all(1) / y;
  const Vector square = inverse * inverse;
  const Vector log_y = hn::Log(Doubles(), y);
  if constexpr (kFunction == Function::kLogGamma) {
    const Vector stirling = hn::MulAdd(y - all(0.5), log_y, all(kHalfLogTwoPi) - y);
    return hn::MulAdd(series(kLogGammaSeries, square), inverse, stirling) - hn::Log(Doubles(), low * high);
  }
  const Vector slope = hn::MulAdd(hn::MulAdd(all(2), u, all(6)), high, hn::MulAdd(all(2), u, all(22)) * low);
  const Vector climb = hn::MulAdd(all(2), x, all(7)) * (slope / (low * high));
  return hn::NegMulAdd(series(kDigammaSeries, square), square, hn::NegMulAdd(all(0.5), inverse, log_y)) - climb;
}

// Whole counts with their priors are multiples of a half. The table holds what apply() gives, so no result changes.
constexpr size_t kTabledHalves = 4096;

const double* log_gammas_of_halves() {
  static const std::vector<double> table = []() HWY_ATTR {
    const Doubles d;
    std::vector<double> values(kTabledHalves);
    for (size_t i = 0; i < kTabledHalves; i += hn::Lanes(d))
      hn::StoreU(apply<Function::kLogGamma>(hn::Iota(d, static_cast<double>(i)) * all(0.5)), d, &values[i]);
    return values;
  }();
  return table.data();
}

HWY_INLINE Vector look_up_log_gamma(Vector x, const double* table) {
  const Doubles d;
  const hn::RebindToSigned<Doubles> whole;
  // Adding this leaves the nearest number of halves in the low bits.
  const Vector shifted = hn::Min(hn::Abs(x), all((kTabledHalves - 1) / 2.0)) + all(0x1p51);
  if (!hn::AllTrue(d, shifted - all(0x1p51) == x)) return apply<Function::kLogGamma>(x);
  return hn::GatherIndex(d, table, hn::BitCast(whole, shifted) & hn::Set(whole, kTabledHalves - 1));
}

template <Function kFunction>
void map_as(const double* a, const double* b, double* out, size_t count) {
  const Doubles d;
  const size_t lanes = hn::Lanes(d);
  size_t i = 0;
  const double* table = kFunction == Function::kLogGamma ? log_gammas_of_halves() : nullptr;
  for (; i + lanes <= count; i += lanes) {
    const Vector x = hn::LoadU(d, a + i) + hn::LoadU(d, b + i);
    hn::StoreU(kFunction == Function::kLogGamma ? look_up_log_gamma(x, table) : apply<kFunction>(x), d, out + i);
  }
  if (i == count) return;
  HWY_ALIGN double rest[kStripes] = {1, 1, 1, 1, 1, 1, 1, 1};
  for (size_t j = i; j < count; ++j) rest[j - i] = a[j] + b[j];
  hn::Store(apply<kFunction>(hn::Load(d, rest)), d, rest);
  std::copy_n(rest, count - i, out + i);
}

void map_any(Function f, const double* a, const double* b, double* out, size_t count) {
  if (f == Function::kLog) map_as<Function::kLog>(a, b, out, count);
  if (f == Function::kLogGamma) map_as<Function::kLogGamma>(a, b, out, count);
  if (f == Function::kDigamma) map_as<Function::kDigamma>(a, b, out, count);
}

double weigh_log_gamma(const double* a, const double* b, const double* weights, size_t count) {
  constexpr size_t kBatch = 256;
  HWY_ALIGN double values[kBatch];
  double stripes[kStripes] = {};
  for (size_t at = 0; at < count; at += kBatch) {
    const size_t size = std::min(kBatch, count - at);
    map_as<Function::kLogGamma>(a + at, b + at, values, size);
    size_t i = 0;
    for (; i + kStripes <= size; i += kStripes) {
      for (size_t j = 0; j < kStripes; ++j) stripes[j] += weights[at + i + j] * values[i + j];
    }
    for (; i < size; ++i) stripes[0] += weights[at + i] * values[i];
  }
  double sum = 0;
  for (const double stripe : stripes) sum += stripe;
  return sum;
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(map_any);
HWY_EXPORT(weigh_log_gamma);

void map_sum(Function f, const double* a, const double* b, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(map_any)(f, a, b, out.data(), out.size());
}

double weighted_log_gamma(const double* a, const double* b, std::span<const double> weights) {
  return HWY_DYNAMIC_DISPATCH(weigh_log_gamma)(a, b, weights.data(), weights.size());
}

double log_gamma(double x) {
  double product = 1;
  for (; x < kClimb; x += 1) product *= x;
  double sum = 0;
  const double inverse = 1 / x;
  for (const double term : kLogGammaSeries) sum = sum * (inverse * inverse) + term;
  return (x - 0.5) * std::log(x) - x + kHalfLogTwoPi + sum * inverse - (product == 1 ? 0 : std::log(product));
}

double digamma(double x) {
  double climb = 0;
  for (; x < kClimb; x += 1) climb += 1 / x;
  double sum = 0;
  const double square = 1 / (x * x);
  for (const double term : kDigammaSeries) sum = sum * square + term;
  return std::log(x) - 0.5 / x - sum * square - climb;
}

}  // namespace sortal
#endif
