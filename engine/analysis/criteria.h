// The table over the number of classes that a latent class analysis reports.
#pragma once

#include <functional>
#include <vector>

#include "engine/inference/findings.h"
#include "engine/table/dataset.h"
#include "search/options.h"

namespace sortal {

inline constexpr size_t kMostStarts = 100000;
inline constexpr size_t kMostRatioResamples = 100000;

struct CriteriaOptions {
  size_t fewest_classes = 1;
  size_t most_classes = 0;          // 0 goes two beyond the number that the search chooses.
  size_t ratio_resamples = 0;       // Of the likelihood-ratio test; 0 for none.
  SearchOptions search;             // Its objective and its numbers of classes are not used.
  std::function<bool()> stop = {};  // Polled on the calling thread. If it returns true, ReadStopped is thrown.
};

// The dataset holds all its rows. `finished` is called with each row of the table, on the calling thread.
std::vector<CriteriaRow> criteria_table(const Dataset& data, const CriteriaOptions& options,
                                        const std::function<void(const CriteriaRow&)>& finished = {});

}  // namespace sortal
