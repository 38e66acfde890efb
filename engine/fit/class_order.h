// The numbers of a finished fit's classes.
#pragma once

#include "engine/fit/fit.h"

namespace sortal {

// Puts the classes in this order, in the model and in all that refers to them.
void reorder_classes(FitResult& result, std::span<const Label> order);

// Classes come by mass. Those that win as many rows, and are within half a row in mass, get an order that does not
// depend on the seed: that of their first rows or, if they are tiny, of their sums. Every process calls it.
void order_equal_classes(FitResult& result, const Shards& rows);

}  // namespace sortal
