// What the options ask of a search, checked against the table before any work.
#pragma once

#include <optional>

#include "search/problem.h"
#include "search/strategy.h"

namespace sortal {

// Throws UsageError or InputError.
void check_options(const Shards& rows, const SearchOptions& options, const Strategy& strategy);

// The classes to start from, on all rows, if the options give any: those of the labels, or of their mixture if that is
// shorter. They are numbered as the labels are, which are not kept.
std::optional<Classification> given_start(const Shards& rows, const SearchOptions& options);

}  // namespace sortal
