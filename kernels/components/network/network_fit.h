// A network's tables and the length of its columns, from the counts of its families.
#pragma once

#include <span>
#include <vector>

#include "kernels/base/statistics.h"
#include "kernels/components/network/network.h"
#include "kernels/simd/summing.h"

namespace sortal {

// Replaces the missing cells of the network's columns by draws from it.
void complete_rows(const Network& network, const std::vector<NodeCells>& cells, Block& block);

// Adds the block's weights to the cells of the joint table of these features, the first running fastest.
// No cell may be missing.
void count_jointly(const Block& block, std::span<const uint32_t> features, double grid, std::span<double> counts);

// The same for every family, in the order of NodeCells::first.
void count_families(const Network& network, const std::vector<NodeCells>& cells, const Block& block, double grid,
                    std::span<double> counts);

// The same for some rows of one tile.
void count_tile_families(const Network& network, const std::vector<NodeCells>& cells, const Block& block, size_t start,
                         std::span<const TileWeight> rows, double* counts);

// A family's table, summed over the parents.
std::vector<double> own_sums(std::span<const double> table, size_t values);

// The length of a sequence with these counts, under a Dirichlet prior with as many pseudocounts and then their sum.
double dirichlet_nats(std::span<const double> counts, const double* prior);

// The nanoseconds that a rough fit spends on the constraints.
double constraint_work(const Network& network, const std::vector<NodeCells>& cells);

// The frequencies of a family's cells, with a trace added to each so that none is 0. Families agree where they overlap.
std::vector<double> smoothed_shares(std::span<const double> counts);

// What sending one constraint's probability costs.
double constraint_nats(double mass);

// Sets the tables, and each constraint's share. Returns the length of each node's column given its parents.
// `priors` has the pseudocounts of each node.
// Constraints that nearly rule a combination out are slow to fit exactly, which matters only for the final model.
enum class Fitting : uint8_t { kRough, kFinal };
std::vector<double> fit_network(const std::vector<NodeCells>& cells, std::span<const double> counts,
                                std::span<const double* const> priors, Network& network,
                                Fitting fitting = Fitting::kRough);

}  // namespace sortal
