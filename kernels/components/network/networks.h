// Categorical columns that depend on each other within a class, through a Chow-Liu forest or constraints.
//
// The component holds a pool of networks, one for each class that it was proposed for. A class's own sums say how many
// of its rows were counted under each, and hold the counts of that network's families. So a class that is split hands
// its network on. The counts of classes with different networks do not add up, and their cost is then an estimate.
#pragma once

#include "kernels/components/categories.h"
#include "kernels/components/network/network.h"

namespace sortal {

inline constexpr const char* kNetworks = "networks";
// Pairs are counted among at most this many values in all, not counting one of each column.
inline constexpr size_t kMostLinkedValues = 2048;
// A categorical column with more values than this stays independent.
inline constexpr size_t kMostValuesOfALinkedColumn = 64;

struct PooledNetwork {
  Network network;         // With tables, for classes that have no counts of their own.
  double description = 0;  // What each class that uses it pays to name its links.
  double saving = 0;       // Against independent columns, for a row of the class that it was chosen for.
};

// `description` is for the links that all classes share. Throws InputError for a network that is not valid.
ComponentPtr networks(const Schema& schema, Categories::Prior prior, std::vector<PooledNetwork> pool,
                      double description);

// For such a component: the network that a class uses.
const Network& network_of(const Component& component, ClassSums sums);

Family networks_family();

}  // namespace sortal
