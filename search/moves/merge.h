// Moves that join classes.
#pragma once

#include "search/em.h"
#include "search/problem.h"

namespace sortal {

// Joins the cheapest pair again and again, judged on the columns that `guide` codes by class, and keeps the best
// classification on the way that has at least `fewest` classes. Returns whether anything was joined.
// With fractions, counts do not tell how much entropy a merge loses, so only sure gains are taken, the length is an
// estimate, and an E step must follow.
bool merge_greedily(const Problem& problem, Classification& classification, const Roles& guide, size_t fewest = 1);

// Tries every pair, with the roles chosen afresh for each, and joins the best if that gains. For whole memberships.
bool merge_best_pair(const Problem& problem, Classification& classification);

// Joins classes with fractional memberships, each time running EM to see if that gains, until `failures` trials
// in a row do not.
void prune(const Problem& problem, Classification& classification, const Patience& patience, size_t failures);

// Merges on, a share of the classes at a time and whatever it costs, and keeps the best classification on the way.
// The parameters that classes share follow each step, so it finds what no merge under the present ones would pay for.
void merge_down(const Problem& problem, Classification& classification);

// For each class: up to `count` others, the most similar first.
std::vector<std::vector<Label>> nearest_classes(const Problem& problem, const Classification& classification,
                                                size_t count);

}  // namespace sortal
