#include "engine/table/columns/weights.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/table/limits.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"
#include "kernels/base/statistics.h"

namespace sortal {
namespace {

// The sum is exact, so it does not depend on how the rows are shared out.
void scale_to_mean_one(std::span<Piece> pieces, double rows, Collective& collective) {
  double largest = 0;
  for (const Piece& piece : pieces) {
    for (const double weight : piece.weights) largest = std::max(largest, weight);
  }
  largest = std::ranges::max(collective.concatenate<double>({largest}));
  const double grid = Rounding::grid(rows);
  double sum = 0;
  for (const Piece& piece : pieces) {
    for (const double weight : piece.weights) sum += Rounding::to_grid(weight / largest, grid);
  }
  collective.sum({&sum, 1});
  for (Piece& piece : pieces) {
    for (double& weight : piece.weights) weight = weight / largest * (rows / sum);
  }
}

}  // namespace

SettledWeights settle_weights(std::span<Piece> pieces, const std::string& column, std::optional<WeightKind> given,
                              Collective& collective) {
  std::array<double, 3> totals{};
  auto& [sum, rows, fractions] = totals;
  for (const Piece& piece : pieces) {
    for (const double weight : piece.weights) {
      sum += weight;
      rows += weight > 0 ? 1 : 0;
      fractions += weight == std::floor(weight) ? 0 : 1;
    }
  }
  collective.sum(totals);
  if (sum == 0 || !std::isfinite(sum)) {
    throw InputError(
        fmt::format("the weights in column {} sum to {:g}; their sum must be finite and above 0", shown(column), sum));
  }
  if (given ? *given == WeightKind::kSampling : fractions > 0) {
    scale_to_mean_one(pieces, rows, collective);
    return {WeightKind::kSampling, 1};
  }
  if (sum > kMaxTotalWeight) {
    throw InputError(
        fmt::format("the weights in column {} sum to {:g}, and as frequencies must stay within the limit of {:g}. If "
                    "they are sampling weights, add {}",
                    shown(column), sum, kMaxTotalWeight, spelled("weight-kind", "sampling")));
  }
  return {WeightKind::kFrequency, sum / rows};
}

}  // namespace sortal
