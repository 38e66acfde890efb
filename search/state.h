// All that a search carries from one round to the next. Samples and random streams follow from it and the seed.
#pragma once

#include <cstdint>
#include <vector>

#include "search/strategy.h"

namespace sortal {

struct SearchState {
  // Where the search stands.
  struct Position {
    uint64_t sample = 0;       // How many samples came before this one.
    uint64_t sample_rows = 0;  // Before equal rows are collapsed.
    uint64_t round = 0;        // On this sample.
    uint64_t idle = 0;         // Rounds since the last gain.
    uint64_t restarts = 0;
    uint64_t restarts_at_best = 0;
    uint64_t changed = 0;  // Whether this sample changed the classes, or showed signs that more rows would.
    double work = 0;
    double work_at_sample = 0;  // When this sample was drawn.
    double work_at_gain = 0;
    double credit = 0;  // What the rounds have added to the budget by their gains.
    double seconds = 0;
    uint64_t revisions = 0;  // Of the structure, on this sample.
    uint64_t revised_round = 0;
    double revised_nats = 0;
    uint64_t late = 0;         // The families that come last have been asked.
    uint64_t constrained = 0;  // The number of classes was given, and a free search has ended with another.
  };

  Position position;
  Population population;
  std::vector<TracePoint> trace;
  std::vector<MoveTally> moves;
};

}  // namespace sortal
