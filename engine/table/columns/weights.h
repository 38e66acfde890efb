// What a column of weights means.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "engine/table/read_options.h"
#include "engine/table/staging/piece.h"
#include "kernels/base/collective.h"

namespace sortal {

struct SettledWeights {
  WeightKind kind = WeightKind::kFrequency;
  double mean = 1;  // Of those above 0.
};

// Scales sampling weights, so that nothing that follows depends on their unit. Every process calls it.
SettledWeights settle_weights(std::span<Piece> pieces, const std::string& column, std::optional<WeightKind> given,
                              Collective& collective);

}  // namespace sortal
