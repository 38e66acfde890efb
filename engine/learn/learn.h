// Tutored learning: classes from the user's labels.
#pragma once

#include "engine/fit/fit.h"
#include "engine/learn/leave_one_out.h"

namespace sortal {

struct LearnOptions {
  // For the search among the rows without a label. Its objective and numbers of classes are not used.
  SearchOptions search;
  bool new_classes = true;  // Whether those rows may form classes of their own.
};

struct LearnResult {
  // The user's classes come first, in the order of the label column's values. A labelled row keeps its label.
  FitResult fit;
  size_t given_classes = 0;
  LeaveOneOut check;  // Of the labelled rows alone.
};

// The dataset holds all its rows, and was read with the column of classes as its first label column.
LearnResult learn_classes(const Dataset& data, const LearnOptions& options, const SearchHooks& hooks = {});

}  // namespace sortal
