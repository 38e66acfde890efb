// The move for sparse tables, whose classes are many and small. A trial for each would spend its time on tables of
// scores, so all classes are tried at once.
#pragma once

#include "kernels/base/random.h"
#include "search/problem.h"

namespace sortal {

// Makes too many classes, lets the rows move among them or found their own, and merges them again. Memberships come
// out whole under either objective. `intensity` is 1 at normal effort.
Classification sow(const Problem& problem, const Classification& start, double intensity, Random random);

}  // namespace sortal
