// Estimates given parts on other rows, or under other weights. They keep their roles and their components.
#pragma once

#include "kernels/rows/shards.h"
#include "search/options.h"
#include "search/problem.h"

namespace sortal {

inline constexpr int kMostEstimateSteps = 400;

// The parts keep their numbers, even if they lose all their rows. Under the partition objective, the result has the
// labels of this process's rows. One step of EM is made even if the meter has stopped. Every process calls it.
Classification estimate_parts(const Shards& rows, const Structure& structure, const Statistics& parts, Message message,
                              Meter& meter, int further_steps = kMostEstimateSteps);

// The same for what a search found. Parts and classes are numbered by their new masses.
SearchResult estimate_result(const Shards& rows, SearchResult found, Message message, const SearchHooks& hooks,
                             double time_limit, int further_steps = kMostEstimateSteps);

}  // namespace sortal
