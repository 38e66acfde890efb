// Moves of single rows, under whole memberships.
#pragma once

#include "kernels/base/random.h"
#include "search/problem.h"

namespace sortal {

// Labels are below `classes`. Empty classes are dropped.
Classification from_labels(const Problem& problem, std::vector<Label> labels, size_t classes);
// Each row in the best of the given classes.
Classification assign_rows(const Problem& problem, const Statistics& classes, const Roles& roles);
// Each row's class, or its best class if memberships are fractions.
std::vector<Label> best_labels(const Problem& problem, const Classification& classification);
void drop_empty_classes(Classification& classification);

// All rows choose a class at once, each with itself left out of its own: the best at temperature 0, else a drawn
// one. This is cheap, but may lengthen the message. Returns the number of rows that moved.
size_t shake(const Problem& problem, Classification& classification, double temperature, Random random);

// Shakes at temperatures that fall evenly from `hottest` towards 0.
void anneal(const Problem& problem, Classification& classification, double hottest, int sweeps, Random random);

// Moves rows, each only if that shortens the message, until a sweep gains no more than `tolerance`.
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
void gibbs_sweep(const Problem& problem, Classification& classification, double temperature, Random random);

}  // namespace sortal
