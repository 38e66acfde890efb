// Counts that are Poisson within each class, with an exponential prior whose mean is the column's median.
#pragma once

#include "kernels/families.h"

namespace sortal {

// A code for every column that is Column::countable.
ComponentPtr poissons(const Schema& schema);

// As Component::add_common_parts(), for a column of counts: takes ln x! from each row.
void subtract_log_factorials(const Block& block, const RealFeature& feature, std::span<double> log_probabilities);

Family poissons_family();

}  // namespace sortal
