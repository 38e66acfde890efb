// Which of the classes that a search finds without the labels are kinds of row that no label stands for.
#pragma once

#include <vector>

#include "engine/analysis/class_overlap.h"

namespace sortal {

// `labelled` crosses the found class of each labelled row with its label. `unlabelled` has the mass of the other rows
// in each found class. Returns the found classes that have too few labelled rows for that to be chance.
std::vector<Label> unclaimed_classes(const ClassOverlap& labelled, std::span<const double> unlabelled);

}  // namespace sortal
