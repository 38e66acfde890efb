// Joins the parts of a sparse table into classes, and the classes into levels. Its rows have no valleys between them to
// look for, so this goes by what each merge costs.
#pragma once

#include "kernels/rows/shards.h"
#include "search/options.h"

namespace sortal {

// Fills `class_of` and `levels`.
void nest_parts(const Shards& rows, const SearchOptions& options, SearchResult& found);

}  // namespace sortal
