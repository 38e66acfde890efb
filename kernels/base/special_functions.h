// Log-gamma and digamma, for one value and for arrays. For 1e-3 <= x <= 1e30 the error is below 2e-14 * max(1, |f(x)|).
#pragma once

#include <cstddef>
#include <span>

namespace sortal {

double log_gamma(double x);
double digamma(double x);

enum class Function { kLog, kLogGamma, kDigamma };

// out[i] = f(a[i] + b[i]), for each i below out.size(). `out` may be `a`.
void map_sum(Function f, const double* a, const double* b, std::span<double> out);

// The sum of weights[i] * log_gamma(a[i] + b[i]), added in the same order on every target.
double weighted_log_gamma(const double* a, const double* b, std::span<const double> weights);

}  // namespace sortal
