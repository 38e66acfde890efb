// The scores of an alignment's rows. A class's base score is that of the consensus, and each cell of a row changes it.
#pragma once

#include <vector>

#include "kernels/component.h"

namespace sortal {

struct SitePseudocounts {
  std::vector<double> items;     // A pattern's first item has the consensus.
  std::vector<double> patterns;  // The sum of its items'.
};

void compile_sites(const SparseLayout& layout, const SitePseudocounts& prior, const Classes& classes,
                   ClassTables& tables);

}  // namespace sortal
