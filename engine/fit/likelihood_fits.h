// Fits of one table by maximum likelihood, for any number of classes. A fit and the table over K both come from here.
#pragma once

#include <optional>

#include "engine/fit/cases.h"
#include "engine/inference/design.h"
#include "engine/inference/findings.h"
#include "engine/inference/pattern_fit.h"
#include "engine/inference/starts.h"

namespace sortal {

struct LikelihoodFit {
  Maximum maximum;  // Its classes are numbered by mass.
  std::optional<Regression> regression;
  LikelihoodFigures figures;
};

class LikelihoodFits {
 public:
  // The dataset holds all its rows, and must outlive this object. With `choose`, a search finds the number of classes.
  LikelihoodFits(const Dataset& data, const SearchOptions& options, bool choose, const SearchHooks& hooks = {});
  LikelihoodFits(const LikelihoodFits&) = delete;
  LikelihoodFits& operator=(const LikelihoodFits&) = delete;

  // Those with a weight above 0.
  const LikelihoodRows& rows() const { return rows_; }
  const PlainModel& model() const { return model_; }
  // What the search chose, if there was one.
  const SearchResult& chosen() const { return chosen_; }
  StopReason stop_reason() const { return meter_.stop_reason(); }

  LikelihoodFit fit(size_t classes);
  // What a search for so many classes finds. The result lasts until the next call of either function.
  const SearchResult& shortest(size_t classes, Objective objective);

 private:
  LikelihoodRows rows_in_fit(const Dataset& data);
  SearchResult free_search(const Dataset& data, bool choose, const SearchHooks& hooks);
  SearchOptions search_options() const;

  SearchOptions options_;
  SearchHooks hooks_;
  Meter meter_;
  Collective alone_;
  Terms terms_;
  LikelihoodRows rows_;
  Shards shards_;
  SearchResult chosen_;
  PlainModel model_;
  StartRunner runner_;
  PatternCounts patterns_;
  std::optional<std::pair<size_t, Objective>> last_asked_;
  SearchResult last_found_;
};

}  // namespace sortal
