#include "engine/table/columns/precision.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>

#include "engine/table/cells/number_text.h"

namespace sortal {
namespace {

// A few values off the grid, such as imputed means, should not make all the others look exact.
constexpr double kShareOffGrid = 0.05;
constexpr double kShareOfValuesOffGrid = 0.25;
// Relative error that arithmetic on written values leaves, as in a change of units.
constexpr double kRoundingNoise = 4 * std::numeric_limits<double>::epsilon();
// With more steps than this, noise would put any value on the grid.
constexpr double kMostSteps = 1e14;
constexpr double kSmallestStep = 1e-150;
constexpr size_t kValuesToShowMultiples = 5;

// multiple x 10^exponent, rounded as the same text in a file would be.
double decimal(int64_t multiple, int exponent) {
  double number = 0;
  parse_plain_number(fmt::format("{}e{}", multiple, exponent), '.', number);
  return number;
}

// The step as a multiple of 10^exponent, if the values are on that grid.
std::optional<int64_t> grid_multiple(std::span<const WeightedValue> distinct, int exponent, const WeightedValue* spike,
                                     double weight_off_grid) {
  const double unit = decimal(1, exponent);
  int64_t first = 0;
  int64_t divisor = 0;
  size_t on_grid = 0;
  for (const WeightedValue& item : distinct) {
    const double steps = item.value / unit;
    if (std::fabs(steps) < kMostSteps && std::fabs(steps - std::rint(steps)) <= kRoundingNoise * std::fabs(steps)) {
      const auto whole_steps = static_cast<int64_t>(std::rint(steps));
      if (on_grid++ == 0) first = whole_steps;
      if (divisor != 1) divisor = std::gcd(divisor, whole_steps - first);
    } else if (&item != spike && (weight_off_grid -= item.weight) < 0) {
      return std::nullopt;
    }
  }
  if (divisor == 0 || distinct.size() - on_grid > kShareOfValuesOffGrid * distinct.size()) return std::nullopt;
  return on_grid < kValuesToShowMultiples ? 1 : divisor;
}

double smallest_gap(std::span<const WeightedValue> distinct) {
  double smallest = distinct.back().value - distinct.front().value;
  for (size_t i = 1; i < distinct.size(); ++i) {
    const double gap = distinct[i].value - distinct[i - 1].value;
    if (gap > 2 * kRoundingNoise * std::fabs(distinct[i].value)) smallest = std::min(smallest, gap);
  }
  return smallest;
}

}  // namespace

std::vector<WeightedValue> distinct_values(std::span<const double> values, std::span<const double> weights) {
  std::vector<WeightedValue> all(values.size());
  for (size_t i = 0; i < values.size(); ++i) all[i] = {values[i], weights.empty() ? 1 : weights[i]};
  boost::sort::pdqsort_branchless(all.begin(), all.end(),
                                  [](const WeightedValue& a, const WeightedValue& b) { return a.value < b.value; });
  std::vector<WeightedValue> distinct;
  distinct.reserve(all.size());
  for (const WeightedValue& item : all) {
    if (distinct.empty() || distinct.back().value != item.value) distinct.push_back({item.value, 0});
    distinct.back().weight += item.weight;
  }
  return distinct;
}

double precision_of(std::span<const WeightedValue> distinct) {
  // The commonest value has no vote: zero is on every grid, and an imputed mean on none.
  const WeightedValue* spike = &*std::max_element(distinct.begin(), distinct.end(),
                                                  [](const auto& a, const auto& b) { return a.weight < b.weight; });
  double weight = 0;
  double nearest_zero = std::numeric_limits<double>::infinity();
  for (const WeightedValue& item : distinct) {
    weight += &item == spike ? 0 : item.weight;
    if (item.value != 0) nearest_zero = std::min(nearest_zero, std::fabs(item.value));
  }
  const auto exponent_of = [](double x) {
    return static_cast<int>(std::floor(std::log10(std::max(x, kSmallestStep))));
  };
  const int finest = exponent_of(nearest_zero / kMostSteps);
  for (int exponent = exponent_of(distinct.back().value - distinct.front().value) + 1; exponent >= finest; --exponent) {
    const std::optional<int64_t> multiple = grid_multiple(distinct, exponent, spike, kShareOffGrid * weight);
    if (multiple) return decimal(*multiple, exponent);
  }
  return std::max(smallest_gap(distinct), kSmallestStep);
}

}  // namespace sortal
