// How much a model's classes would vary in other samples of the same size.
#pragma once

#include <functional>
#include <vector>

#include "engine/analysis/bootstrap_line.h"
#include "engine/model/traits.h"
#include "engine/table/dataset.h"
#include "search/options.h"

namespace sortal {

inline constexpr size_t kMostResamples = 100000;

struct BootstrapOptions {
  size_t resamples = 200;
  double level = 0.95;
  Effort effort = Effort::kQuick;  // Of the search on each resample.
  uint64_t seed = 1;
  int threads = 1;
};

struct BootstrapClass {
  BootstrapInterval share;
  std::vector<BootstrapInterval> profile;  // For each trait.
  // The mean Jaccard index of the class's rows and those of the most similar class in a resample, and the share of
  // resamples where that index is 1/2 or less. NaN for a class that wins no row.
  double stability = 0;
  double dissolved = 0;
};

struct BootstrapResult {
  BootstrapOptions options;
  std::vector<Trait> traits;  // Of all columns that shape the classes. They point into the model.
  std::vector<BootstrapClass> classes;
};

// Cases are resampled, and carry their weights and copies with them. Intervals come from refitting the model's classes
// to each resample. Stability comes from the shorter of that refit and a fresh search for as many classes. `data` is
// the model's own table, read with options_like(), or InputError is thrown. `progress` is told how many resamples are
// done, on the calling thread.
BootstrapResult bootstrap_classes(const Model& model, const Dataset& data, const BootstrapOptions& options,
                                  const std::function<void(size_t done)>& progress = {});

std::vector<BootstrapLine> bootstrap_lines(const BootstrapResult& result);

}  // namespace sortal
