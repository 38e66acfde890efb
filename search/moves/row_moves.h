// Moves of single rows, under whole memberships.
#pragma once

#include "kernels/base/random.h"
#include "search/problem.h"

namespace sortal {

// Labels are below `classes`. Empty classes are dropped.
Classification from_labels(const Problem& problem, std::vector<Label> labels, size_t classes);
// The same, with a guess at those classes under the problem's structure.
Classification from_labels(const Problem& problem, std::vector<Label> labels, const Statistics& guess);
// Each row in the best of the given classes.
Classification assign_rows(const Problem& problem, const Structure& structure, const Statistics& classes);
// The same by any tables. `guess` has their classes, under `structure`.
Classification assign_rows(const Problem& problem, const ClassTables& tables, const Structure& structure,
                           const Statistics& guess);

// Sums the labels afresh, with the present statistics as the guess. Components' own sums need that after any change.
void recount(const Problem& problem, Classification& classification);
// Each row's class, or its best class if memberships are fractions.
std::vector<Label> best_labels(const Problem& problem, const Classification& classification);
void drop_empty_classes(Classification& classification);

// All rows choose a class at once, each with itself left out of its own: the best at temperature 0, else a drawn
// one. This is cheap, but may lengthen the message. Returns the number of rows that moved.
size_t sweep_at_once(const Problem& problem, Classification& classification, double temperature, Random random);

// Sweeps at temperatures that fall evenly from `hottest` towards 0.
void anneal(const Problem& problem, Classification& classification, double hottest, int sweeps, Random random);

// Moves rows, each only if that shortens the message, until a sweep gains no more than `tolerance`.
// Under components with sums of their own, rows move only all at once.
void descend(const Problem& problem, Classification& classification, double tolerance, int most_sweeps);

// Tables that propose moves to each class, and to a new one with the next number.
ClassTables tables_with_new_class(const Problem& problem, const Classification& classification);
// Rows whose own class leads by less than this may still gain by moving, since scores are rounded.
inline constexpr float kScoreSlack = 2e-3F;

inline constexpr Label kNewClass = UINT16_MAX;

// Makes those of the moves that shorten the message, in order, in the statistics but not in the labels.
// Move i concerns row rows[i] of `block`. A move to kNewClass starts a class. Returns the moves made.
std::vector<RowMove> make_gaining_moves(const Problem& problem, Classification& classification, const Block& block,
                                        std::span<const uint32_t> rows, std::span<const RowMove> moves);

// One sweep of the exact Gibbs sampler over partitions, with the roles held fixed: each row in turn draws one of
// the classes, or a new one, in proportion to exp(-length / temperature).
// Under components with sums of their own, it is sweep_at_once().
void gibbs_sweep(const Problem& problem, Classification& classification, double temperature, Random random);

}  // namespace sortal
