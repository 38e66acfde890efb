// Puts a categorical column's values in the order that its source, or a saved model, gives them.
#pragma once

#include "engine/table/column_info.h"
#include "engine/table/columns/column_request.h"
#include "engine/table/staging/declared.h"
#include "kernels/base/collective.h"

namespace sortal {

// Returns whether the values now stand in the order of their ranks. Each process gives the levels that it has met.
bool follow_levels(ColumnInfo& column, Levels levels, const ColumnRequest& request, Collective& collective);

}  // namespace sortal
