// Finds the combinations of values that are worth stating as constraints on a class's distribution.
#pragma once

#include <span>

#include "kernels/components/network/network.h"

namespace sortal {

// The bound on the width: a column depends on at most this many others, in a table of at most this many cells.
inline constexpr size_t kMostParents = 4;
inline constexpr size_t kMostConstraintCells = 1024;

// Columns join one at a time. Each takes the parents and constraints, pairs first, that pay for their description.
// No cell of the block may be missing. `gains` are those of the pairs, and `sums` the block's statistics.
// The tables and shares are left to fit_network(). Adds the work done to `work`.
Network choose_constraints(const Block& block, std::span<const uint32_t> features, std::span<const double> sums,
                           std::span<const float> gains, double grid, double& work);

// The cost of saying what the constraints are, but not their shares, when so many features may be linked.
double describe_constraints(const Schema& schema, const Network& network, size_t features);

}  // namespace sortal
