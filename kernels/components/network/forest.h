// Chow-Liu forests whose arcs each shorten the message, their own description included.
#pragma once

#include <span>
#include <vector>

#include "kernels/components/network/network.h"

namespace sortal {

// Arcs join two of the features that may be linked, by their positions in that list; a > b.
struct Arc {
  uint32_t a = 0;
  uint32_t b = 0;
  bool operator==(const Arc&) const = default;
};

// The cost of naming `count` of the arcs among so many features.
double arcs_nats(size_t count, size_t features);

// The best forest that includes `shared`, which are not returned. `gains` are by pair_number().
std::vector<Arc> choose_arcs(std::span<const float> gains, size_t features, std::span<const Arc> shared);

// The arcs that are cheaper for all classes to have, and to name once, than for each class to choose.
std::vector<Arc> choose_shared_arcs(std::span<const std::vector<float>> gains, size_t features);

// Directs each tree away from its first feature. The tables are left empty.
Network forest_network(std::span<const Arc> arcs, std::span<const uint32_t> features);

}  // namespace sortal
