// A network's tables and the length of its columns, from the counts of its families.
#pragma once

#include <span>
#include <vector>

#include "kernels/base/statistics.h"
#include "kernels/components/network/network.h"

namespace sortal {

// Replaces the missing cells of the network's columns by draws from it. A row's draw follows from `random` and its
// entry in `row_numbers`. Returns the nats that the draws took, which the message gets back.
double complete_rows(const Network& network, const std::vector<NodeCells>& cells, Block& block,
                     std::span<const uint64_t> row_numbers, const Rounding& rounding, Random random);

// Adds the block's weights to the cells of the joint table of these features, the first running fastest.
// No cell may be missing.
void count_jointly(const Block& block, std::span<const uint32_t> features, double grid, std::span<double> counts);

// The same for every family, in the order of NodeCells::first.
void count_families(const Network& network, const std::vector<NodeCells>& cells, const Block& block, double grid,
                    std::span<double> counts);

// The frequencies of a family's cells, with a trace added to each so that none is 0. Families agree where they overlap.
std::vector<double> smoothed_shares(std::span<const double> counts);

// What sending one constraint's probability costs.
double constraint_nats(double mass);

// Sets the tables, and each constraint's share. Returns the length of each node's column given its parents.
// Constraints that nearly rule a combination out are slow to fit exactly, which matters only for the final model.
enum class Fitting : uint8_t { kRough, kFinal };
std::vector<double> fit_network(const std::vector<NodeCells>& cells, std::span<const double> counts, Network& network,
                                Fitting fitting = Fitting::kRough);

}  // namespace sortal
