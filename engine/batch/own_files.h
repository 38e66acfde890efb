// Reads a table of which each process may have files or pipes of its own.
#pragma once

#include "engine/table/dataset.h"

namespace sortal {

// If the paths hold "{rank}", each process puts its number there and reads those files whole; the table is their rows
// in the order of the ranks. Otherwise this is read_dataset().
Dataset read_shares(std::vector<std::string> paths, const ReadOptions& options, Collective& processes);

}  // namespace sortal
