// Tells rows that were copied, as by a join, from rows that are equal by chance. docs/weights.md has the method.
#pragma once

#include <optional>

#include "engine/fit/distinct_rows.h"
#include "search/options.h"

namespace sortal {

// If the rows are better sent as originals and their copies: the distinct rows, each of which counts for as many
// originals as it is taken to be. Of the options, only the allowed components and a fixed number of classes matter.
std::optional<RowTally> find_originals(const Shards& rows, Counting counting, const SearchOptions& options);

}  // namespace sortal
