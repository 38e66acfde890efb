// EM with fractional memberships, which lowers the mixture length.
#pragma once

#include "search/problem.h"

namespace sortal {

// Memberships below e^-10 do not repay the time to count them.
inline constexpr float kSearchReach = 10;

struct Patience {
  double tolerance = 0.05;  // Stop when a step gains less.
  int most_steps = 100;
  // Give up when this length looks out of reach.
  double target = std::numeric_limits<double>::infinity();
  // Also stop when a step gains less than this share of what all the steps have gained.
  double share = 0;
};

// Runs the E step under the given tables, on whatever rows the classification is of.
using ExpectStep = std::function<Expectation(const ClassTables&)>;

// The classification that an E step gave. Classes with less than half a row are dropped.
Classification from_expectation(const Problem& problem, Expectation expectation);

// One step of EM from the given classes.
Classification expect_step(const Problem& problem, const Statistics& classes, const Roles& roles);

// Whether the step after one that gained this much can be left out. Each step leaves of the way to go about the share
// of the rows that are unsure, and the gain goes with its square.
bool is_settled(const Classification& classification, double last_gain, double tolerance);

// EM from a classification of either kind, whose memberships become fractions. Returns whether it converged.
bool refine_fractions(const Problem& problem, Classification& classification, const Patience& patience);
bool refine_fractions(const Problem& problem, Classification& classification, const Patience& patience,
                      const ExpectStep& step);

}  // namespace sortal
