// Standard deviations of numeric columns, in the columns' own units.
//
// The statistics hold squeezed values (see engine/model/means.h). A deviation needs what the squeeze took from the
// squares too, which a saved model does not keep.
#pragma once

#include <optional>
#include <span>

#include "engine/model/model.h"
#include "engine/table/dataset.h"

namespace sortal {

// For each class, and each of the dataset's columns: the sum, in spreads squared, of what the squeeze took from the
// squares of the rows with that label. It has no classes if no column reaches that far. Every process must call it.
Statistics far_squares(const Dataset& data, std::span<const Label> labels, size_t classes, Collective& processes);

// Of the column at this place in the model's, in class k or without one in the whole table. The divisor is n - 1, so
// it is NaN for one row or less. Under maximum likelihood the divisor is n.
double column_deviation(const Model& model, const Statistics& far_squares, size_t place, std::optional<size_t> k);

}  // namespace sortal
