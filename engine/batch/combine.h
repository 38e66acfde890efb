// Compares the results of independent runs on one table, such as those of a job array.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "kernels/base/statistics.h"

namespace sortal {

struct ComparedRun {
  std::filesystem::path folder;
  uint64_t seed = 0;
  size_t classes = 0;
  double bits = 0;  // Under the objective that was searched.
  std::string stop_reason;
  bool reached_best = false;
  double adjusted_rand_index = 1;  // Against the best run.
};

struct ClassAgreement {
  std::string name;
  uint64_t rows = 0;
  double jaccard = 0;  // With the most similar class of another run, as a mean over the other runs.
};

// A run agrees on a row if it has the row in the class that is most similar to the row's class in the best run.
struct Combination {
  std::vector<ComparedRun> runs;        // The shortest message first.
  std::vector<ClassAgreement> classes;  // Those of the best run.
  std::vector<Label> labels;            // Of the best run: places in `classes`.
  std::vector<uint32_t> votes;          // For each row: the other runs that agree.
  std::vector<std::string> warnings;

  size_t others() const { return runs.size() - 1; }
};

// Folders without results are left out, with a warning. Throws InputError if the runs do not share one table and one
// objective, or if fewer than two remain.
Combination combine_runs(const std::vector<std::string>& folders, int threads);

}  // namespace sortal
