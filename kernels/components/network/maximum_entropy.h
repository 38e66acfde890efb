// The distribution of greatest entropy under constraints, by proportional fitting on a network's junction tree.
#pragma once

#include <span>
#include <vector>

#include "kernels/components/network/network.h"

namespace sortal {

inline constexpr size_t kMostFamilyCells = 1 << 14;

// Whether a cell of the node has the constraint's values.
bool matches(const NodeCells& cells, size_t cell, const Network::Constraint& constraint);

// Scales a node's joint table so that the constraint holds, and its sum stays 1. Returns how far off it was.
double impose(const NodeCells& cells, const Network::Constraint& constraint, std::span<double> joint);

// Scales a joint table so that the node's own values have these shares. Returns how far off it was.
double impose_shares(std::span<const double> shares, std::span<double> joint);

// Scales a joint table so that each combination of parents has the given share.
void impose_parent_shares(std::span<const double> shares, std::span<double> joint);

// Sets the network's tables. shares[node] are the frequencies of that node's values, all above 0. The constraints
// and the shares must come from one distribution. Stops when all hold to within `tolerance`.
void fit_maximum_entropy(const std::vector<NodeCells>& cells, const std::vector<std::vector<double>>& shares,
                         double tolerance, int most_sweeps, Network& network);

}  // namespace sortal
