// The merge tree in Newick's notation, which viewers of phylogenies read.
#pragma once

#include <string>

#include "engine/analysis/merge_tree.h"

namespace sortal {

// Leaves are the classes. A node's height is the bits that the columns lose by all the merges under it.
std::string newick_text(const Model& model, const MergeTree& tree);

}  // namespace sortal
