// New classes from the rows that fit worst. A small class leaves few rows in any one class, and fewer in a sample,
// but its rows are among the worst of the whole table.
#pragma once

#include <optional>

#include "kernels/base/random.h"
#include "kernels/rows/sample.h"
#include "search/problem.h"

namespace sortal {

// How many of a table's worst rows to look at.
size_t misfits_for(uint64_t rows);

// The classes with those groups among the misfits that would shorten the message as classes of their own, if any.
// `step` is an E step on `rows` from the classes `scored`, with its misfits, and `problem` gives the lengths for
// `rows`.
std::optional<Statistics> classes_from_misfits(const Problem& problem, const Shards& rows, const Classification& scored,
                                               const Expectation& step, Random random);

// Tries the above on a problem whose table is all of `rows`. Returns the gain.
double try_misfits(const Problem& problem, const Shards& rows, Classification& classification, Random random);

}  // namespace sortal
