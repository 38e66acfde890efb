// Changes of structure. Each family proposes components for the classes in hand, and each proposal gets a trial.
#pragma once

#include "kernels/families.h"
#include "kernels/rows/shards.h"
#include "search/options.h"
#include "search/problem.h"

namespace sortal {

Choices choices_of(const SearchOptions& options);

struct Revision {
  const Choices& choices;
  Random random;
  bool late = false;    // Ask only the families that come last, or else only the others.
  bool undoes = false;  // Also try doing without each joint component.
  bool again = false;   // The same families were asked on a smaller sample.
};

// `rows` are the problem's. Keeps whatever shortens the message.
void revise_structure(const Problem& problem, const Shards& rows, const Revision& revision, Classification& best);

// The structure that suits given labels of this process's rows, with their statistics and length under it. `counted`
// holds their sums of the table's features. Classes keep their numbers, even if empty; the labels are not kept.
Classification fit_labels(const Shards& rows, std::span<const Label> labels, const Statistics& counted,
                          const Choices& choices, Message message);

}  // namespace sortal
