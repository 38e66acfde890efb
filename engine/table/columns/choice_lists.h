// Columns whose cells list choices, such as Bus;Train;Bike. Each choice becomes a column of no and yes.
#pragma once

#include <vector>

#include "engine/table/columns/column_typing.h"

namespace sortal {

// If the column holds lists, sets it aside and gives its plan the choices. If they could as well be numbers with a
// decimal comma, gives it a refusal instead, unless `mark_is_given`.
void settle_list(ColumnPlan& plan, const ColumnRequest& request, const ColumnProfile& profile,
                 const ColumnSample& sample, const Lexicon& lexicon, bool mark_is_given);

}  // namespace sortal
