// Processes that share out the rows write labels.csv together, each its own lines at their place in the file.
#pragma once

#include "engine/fit/fit.h"
#include "engine/system/files.h"

namespace sortal {

// All processes call this. The first gives `labels`, which holds the header. It returns when the file is whole.
void write_shared_labels(OutputFile* labels, const Dataset& data, const FitResult& result, Collective& processes);

}  // namespace sortal
