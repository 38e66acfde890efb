// Lets processes that each hold the whole table search it together.
#pragma once

#include "search/options.h"

namespace sortal {

// Sets the hooks through which the members exchange their best. The team must outlive them.
void join_team(SearchHooks& hooks, Collective& team);

}  // namespace sortal
