// The table over the number of classes that a latent class analysis reports.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "engine/table/dataset.h"
#include "search/options.h"

namespace sortal {

struct CriteriaOptions {
  size_t fewest_classes = 1;
  size_t most_classes = 0;  // 0 goes two beyond the number that the search chooses.
  size_t starts = 40;       // Of EM, at random. The two searches' classes are starts as well.
  SearchOptions search;     // Its objective and its numbers of classes are not used.
};

struct CriteriaRow {
  size_t classes = 0;

  // Of the maximum-likelihood fit: no prior, every column by class, missing cells skipped. Numbers count by density.
  double log_likelihood = 0;
  size_t parameters = 0;
  double aic = 0;
  double bic = 0;
  std::optional<double> entropy;  // 1 when every row is sure of its class, 0 when none has a preference.
  double smallest_share = 0;
  size_t starts = 0;
  size_t starts_at_best = 0;
  bool converged = false;

  // The shortest messages found with this many classes.
  double mixture_nats = 0;
  double partition_nats = 0;
};

// The dataset holds all its rows. `finished` is called with each row of the table, on the calling thread.
std::vector<CriteriaRow> criteria_table(const Dataset& data, const CriteriaOptions& options,
                                        const std::function<void(const CriteriaRow&)>& finished = {});

}  // namespace sortal
