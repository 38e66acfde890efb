// EM with fractional memberships, which lowers the mixture length. It is the only EM: samples, trials, all rows,
// learning from labels, maximum likelihood and the bootstrap differ only in their Problem.
#pragma once

#include <limits>

#include "search/problem.h"

namespace sortal {

struct Patience {
  double tolerance = 0.05;  // Stop when a step gains less.
  int most_steps = 100;
  // Give up when this length looks out of reach.
  double target = std::numeric_limits<double>::infinity();
  // Also stop when a step gains less than this share of what all the steps have gained.
  double share = 0;
  // Stop only when the later half of all steps has gained less than the tolerance. EM can crawl for thousands of steps,
  // each gaining less than the rounding error of the scores.
  bool to_fixed_point = false;
  // If given, stop before a step whose result it refuses.
  std::function<bool(const Classification&)> allows = {};
};

// The statistics carried on in the direction of their last change. No count falls by more than three quarters.
Statistics extrapolate(const Structure& structure, const Statistics& now, const Statistics& before, double momentum);

// The classification that a pass under `structure` gave. Classes with less than half a row are dropped.
Classification from_expectation(const Problem& problem, const Structure& structure, Expectation expectation,
                                Refit depth = Refit::kStep);

// One step of EM from the given classes.
Classification em_step(const Problem& problem, const Structure& structure, const Statistics& classes,
                       Refit depth = Refit::kStep);

// The same, with the rows shared out by any tables. `guess` has their classes, under `structure`.
Classification em_step(const Problem& problem, const ClassTables& tables, const Structure& structure,
                       const Statistics& guess, Refit depth = Refit::kStep);

// Whether the step after one that gained this much can be left out. Each step leaves of the way to go about the share
// of the rows that are unsure, and the gain goes with its square.
bool is_converged(const Classification& classification, double last_gain, double tolerance);

// EM from a classification of either kind, whose memberships become fractions. Returns whether it converged.
bool run_em(const Problem& problem, Classification& classification, const Patience& patience);

}  // namespace sortal
