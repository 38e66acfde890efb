// The words for the search's choices and outcomes, as options and files spell them.
#pragma once

#include <string_view>

#include "search/options.h"

namespace sortal {

const char* name_of(Objective objective);
const char* name_of(Effort effort);
const char* name_of(StopReason reason);
const char* name_of(Variances form);
// "none", "covariance", "tree" or "maxent".
const char* dependencies_name(const SearchOptions& options);

// These throw UsageError, with the words that would be accepted.
Objective objective_named(std::string_view name);
Effort effort_named(std::string_view name);
Variances variances_named(std::string_view name);  // In either case.
void set_dependencies(SearchOptions& options, std::string_view name);

}  // namespace sortal
