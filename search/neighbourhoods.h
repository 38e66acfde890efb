// Tries a move on many small groups of similar classes at once. Each trial sees only its group's rows, so a round
// costs about as much as a few passes over the sample with one vector of classes, however many classes there are.
#pragma once

#include "kernels/base/random.h"
#include "kernels/rows/members.h"
#include "search/problem.h"

namespace sortal {

struct Move {
  const char* name;
  Classification (*make)(const Problem& problem, const Classification& start, Random random);
  size_t group_size;        // The class in question and its nearest neighbours.
  size_t least_trials = 4;  // With few classes, each gets several.
};

// The rows of each class, but for those with a very small share of it.
std::vector<std::vector<Member>> members_of(const Problem& problem, const Classification& classification);

// Keeps the changes if together they shorten the message. Returns the gain.
double try_in_neighbourhoods(const Problem& problem, Classification& classification, const Move& move, Random random);

}  // namespace sortal
