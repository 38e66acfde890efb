// What the options ask of a search, checked against the table before any work.
#pragma once

#include <optional>

#include "search/strategy.h"

namespace sortal {

// Throws UsageError or InputError.
void check_options(const Shards& rows, const SearchOptions& options, const Strategy& strategy);

// The classes that the user gave, if any.
std::optional<Statistics> given_start(const Shards& rows, const SearchOptions& options);

}  // namespace sortal
