// The covariates of a table, made ready for a regression.
#pragma once

#include <span>

#include "engine/model/regression.h"
#include "engine/table/dataset.h"

namespace sortal {

inline constexpr size_t kMostTerms = 200;
inline constexpr size_t kMostOutcomeValues = 50;

// Gives a weight of 0 to the rows that lack a covariate, with a note. Throws InputError if a column that was named as a
// covariate or an outcome cannot be one.
void settle_covariates(Dataset& data, const ReadOptions& options);

struct Design {
  Terms terms;
  Table table;  // One block, with a numeric column for each term but the constant, and the rows' weights.
};

// Of these rows, which have all their covariates. Throws InputError for a term that the others determine.
Design design_of(const Dataset& data, std::span<const uint32_t> rows, const Workers& workers);

}  // namespace sortal
