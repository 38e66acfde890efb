// Chooses the network of each class from its rows.
#pragma once

#include "kernels/components/network/networks.h"

namespace sortal {

// None, or at least two. Throws UsageError if the table is too wide for the choices.
std::vector<uint32_t> linkable_features(const Schema& schema, const Choices& choices);

// For each node: what the prior adds to the counts of its values.
std::vector<const double*> node_pseudocounts(const Categories& categories, const Schema& schema,
                                             const Network& network);

std::vector<Proposal> propose_networks(const Evidence& evidence);

}  // namespace sortal
