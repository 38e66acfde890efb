// From a table to a model, a label for each row, and their lengths.
#pragma once

#include <string>
#include <vector>

#include "engine/fit/cases.h"
#include "engine/fit/class_sample.h"
#include "engine/fit/dependent_pairs.h"
#include "engine/fit/notable_rows.h"
#include "engine/fit/score.h"
#include "engine/inference/findings.h"
#include "engine/model/model.h"
#include "engine/table/dataset.h"
#include "search/search.h"

namespace sortal {

// Labels and probabilities are those of this process's rows. The rest is the same in every process.
struct FitResult {
  Model model;
  std::vector<Label> labels;
  std::vector<Label> parts;        // Each row's best part within its class; empty if every part is a class.
  std::vector<float> probability;  // Of each row's label.
  Statistics labelled;             // The statistics of the labels. A class that wins no row has no mass.
  PartitionScore score;            // Of the parts.
  double mixture_nats = 0;
  NotableRows notable;
  ClassSample sample;
  Statistics far_squares;  // See deviations.h.
  std::vector<DependentPair> dependent_pairs;
  std::optional<Copies> copies;   // If the rows were taken for copies of fewer.
  std::optional<Model> averaged;  // If the options ask for more than one classification.
  Findings findings;              // See analyse_fit.h.

  SearchOptions options;  // Without the start.
  SearchResult search;    // Its statistics, structure and labels have moved into the members above.
  std::string simd_target;
  double search_seconds = 0;  // From the packed table to the labels.

  // How much shorter than one class the model is, under the objective that was searched.
  double nats_saved() const { return score.one_class_nats - search.length.total(); }
};

// Every process calls it with its share of the rows. The options' threads come from settle_threads().
FitResult fit(const Dataset& data, SearchOptions options, Collective& processes, const SearchHooks& hooks = {});

// The last pass of fit(), for classes from any source. Rows keep the labels in `found`, if it has any; otherwise each
// takes its most probable class. `rows` holds data.table.
FitResult conclude_fit(const Dataset& data, const Shards& rows, SearchOptions options, SearchResult found,
                       bool tutored = false, std::optional<Regression> regression = {});

}  // namespace sortal
