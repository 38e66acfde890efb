// Moves that change the classes. Each returns a new classification of the problem's rows, with memberships of the
// objective's kind, which may or may not be shorter than the start. Class 0 of the start is the one in question.
#pragma once

#include "kernels/base/random.h"
#include "search/problem.h"

namespace sortal {

// A gain too small to decide between two classifications of this many rows.
double tolerance_for(const Classification& classification);

// Moves rows and merges classes while that gains. Under the mixture objective, memberships become fractions.
// It may give up once `target` looks out of reach.
void settle(const Problem& problem, Classification& classification,
            double target = std::numeric_limits<double>::infinity());

// All rows as one class.
Classification one_class(const Problem& problem);

// Adds classes, however poor, until there are as many as the problem demands.
void fill_classes(const Problem& problem, Classification& classification);

// As many classes as the rows could pay for, if each were very distinct.
size_t supported_classes(const Problem& problem);

// The given classes, on these rows and under the problem's structure, settled. The two structures differ at most in
// their parameters and roles.
Classification adopt(const Problem& problem, const Structure& structure, const Statistics& classes);

// Divides all the rows afresh into up to `ways` classes, and merges those down to no fewer than `fewest`.
Classification divide(const Problem& problem, const Classification& start, size_t ways, size_t fewest, Random random);

// Divides the rows of the start many ways, into more classes than it has.
Classification split(const Problem& problem, const Classification& start, Random random);
// Splits a single class, but only if its columns depend on each other more than chance allows. That test is far
// cheaper than a split, and its direction starts a faint split well.
Classification probe(const Problem& problem, const Classification& start, Random random);
// Splits class 0 in two, and lets the other classes adjust.
Classification grow(const Problem& problem, const Classification& start, Random random);
// Gives the rows of class 0 to the other classes.
Classification dissolve(const Problem& problem, const Classification& start, Random random);
// Merges all the classes and splits them again.
Classification regroup(const Problem& problem, const Classification& start, Random random);
// Splits some classes, heats, cools, and merges.
Classification reheat(const Problem& problem, const Classification& start, int sweeps, Random random);

// The rows that two classifications both keep together, merged greedily.
Classification crossover(const Problem& problem, const Classification& first, const Classification& second);

}  // namespace sortal
