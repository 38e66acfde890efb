// Processes that share out the rows write labels.csv together, each its own lines at their place in the file.
#pragma once

#include "engine/fit/fit.h"
#include "engine/system/files.h"

namespace sortal {

// The first process calls this when it has written its own lines. It returns when the file is whole.
void collect_labels(OutputFile& labels, Collective& processes);

// The others call this meanwhile.
void contribute_labels(const Dataset& data, const FitResult& result, Collective& processes);

}  // namespace sortal
