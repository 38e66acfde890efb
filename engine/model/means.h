// Means of numeric columns, in the columns' own units.
//
// The statistics hold standard values, which are squeezed far from the centre so that no outlier swamps a sum. A mean
// needs what the squeeze took away as well, and ColumnSet::squeezed keeps that.
#pragma once

#include <optional>
#include <span>

#include "engine/model/model.h"
#include "kernels/rows/shards.h"

namespace sortal {

// Sets `set.squeezed` from the rows that its classes were fitted to. Rows go by their labels or, if `shared`, are
// shared among the classes. Every process must call it.
void measure_squeeze(ColumnSet& set, const Shards& rows, std::span<const Label> labels, bool shared);

// In class k, or without one in the whole table. The first leaves out the spike, and is the centre if there is no other
// value. For the second, there must be a filled cell.
double mean_apart_from_spike(const ColumnSet& set, size_t column, std::optional<size_t> k);
double column_mean(const ColumnSet& set, size_t column, std::optional<size_t> k);

}  // namespace sortal
