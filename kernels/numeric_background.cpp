#include "kernels/numeric_background.h"

#include <cmath>

#include "kernels/special_functions.h"

namespace sortal {

namespace {

// The sum over the column's numbers of f(standard value).
template <class Summand>
double sum_over(const NumericProfile& profile, Summand f) {
  double sum = 0;
  for (size_t cell = 0; cell < profile.cells(); ++cell) {
    if (profile.weight(cell) > 0) sum += profile.weight(cell) * f(profile.mean(cell));
  }
  return sum;
}

// What a parametric code costs beyond its terms: the precision and the change of variable, or ln x!.
double fixed_nats(const Schema& schema, const Column& column, CodeKind kind, const NumericProfile& profile,
                  std::span<const double> total) {
  const NumericScale& scale = *column.scale;
  if (kind == CodeKind::kPoisson) {
    return sum_over(profile, [&](double z) { return log_gamma(std::max(scale.value_of(z), 0.0) + 1); });
  }
  if (kind == CodeKind::kLogNormal) {
    const double* sums = &total[schema.real()[column.logarithm].slot];
    return sums[0] * (std::log(scale.log_spread / scale.range.precision) + scale.log_centre) +
           sums[1] * scale.log_spread;
  }
  const double squeeze = sum_over(profile, [](double z) { return std::max(std::abs(z) / kLinearSpreads - 1, 0.0); });
  return total[schema.real()[column.linear].slot] * std::log(scale.spread / scale.range.precision) + squeeze;
}

// The shortest that the bins can be under any one distribution.
double bins_entropy(const CategoricalFeature& bins, std::span<const double> total) {
  double nats = 0;
  for (size_t bin = 0; bin < bins.values; ++bin) {
    const double count = total[bins.slot + bin];
    if (count > 0) nats -= count * std::log(count / total[bins.slot + bins.values]);
  }
  return nats;
}

}  // namespace

NumericBackground settle_numeric(const Schema& schema, const Column& column, const NumericProfile& profile,
                                 std::span<const double> total, std::span<const double> term_nats) {
  NumericBackground background;
  const double choice = std::log(static_cast<double>(column.codes.size()));
  for (size_t code = 0; code < column.codes.size(); ++code) {
    if (column.codes[code].kind == CodeKind::kBins) {
      // By class, a value is its bin and then its place in the bin under the background. Bins are the last code.
      background.code_nats.push_back(choice + background.nats -
                                     bins_entropy(schema.categorical()[column.categories], total));
      continue;
    }
    background.code_nats.push_back(choice + fixed_nats(schema, column, column.codes[code].kind, profile, total));
    double nats = background.code_nats.back();
    for (const uint32_t term : column.codes[code].terms) nats += term_nats[term];
    if (code == 0 || nats < background.nats) {
      background.nats = nats;
      background.density.code = code;
    }
  }
  return background;
}

}  // namespace sortal
