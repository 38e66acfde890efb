// Trials and restarts that do not depend on each other. Threads share them, and so do processes that hold one sample.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "search/problem.h"

namespace sortal {

using Attempt = std::function<Classification(const Problem& own, size_t number)>;

// Each attempt has a problem and a meter of its own, with a share of the work that is left by its size, so that what it
// finds depends on no other. It gives a classification with the layout of the problem's structure, or an empty one.
std::vector<Classification> side_by_side(const Problem& problem, std::span<const double> sizes, const Attempt& attempt);

// The same for attempts of one size.
std::vector<Classification> side_by_side(const Problem& problem, size_t count, const Attempt& attempt);

}  // namespace sortal
