// From the best classification of a sample to that of the whole table, in a few passes over all rows.
#pragma once

#include "kernels/base/random.h"
#include "kernels/rows/sample.h"
#include "search/problem.h"

namespace sortal {

struct Finished {
  Classification classification;  // Labels, if any, are for this process's rows.
  bool converged = true;
};

// `whole` gives the lengths for `rows`; its table is not used, and its structure is the best's, for those rows.
// Passes stop once they have done `work`.
Finished finish(const Problem& whole, const Shards& rows, const Sample& sample, Classification best, double work,
                Random random);

// The same from whole classes of all rows, which it can only shorten.
Finished finish_start(const Problem& whole, const Shards& rows, Classification start, double work);

}  // namespace sortal
