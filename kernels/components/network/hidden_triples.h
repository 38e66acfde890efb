// Triples of columns that depend on each other although no two of them do, as with a parity.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/rows/table.h"

namespace sortal {

using Triple = std::array<uint32_t, 3>;

// Positions in `features`, the strongest triple first. No cell of the block may be missing. `gains` are those of the
// pairs, and `sums` the block's statistics. Returns the work done in `work`.
std::vector<Triple> find_hidden_triples(const Block& block, std::span<const uint32_t> features,
                                        std::span<const double> sums, std::span<const float> gains, double& work);

}  // namespace sortal
