// Looks for the highest maximum of the likelihood, from many starts.
#pragma once

#include <functional>

#include "engine/inference/maximum.h"
#include "kernels/base/random.h"

namespace sortal {

// Each class leans towards a few of the rows, which are one block.
Statistics random_start(const PlainModel& model, const Table& rows, size_t classes, Random random);

// Whether the first is the better: it has the higher fit, unless it alone is spurious.
bool is_better(const PlainModel& model, const Maximum& first, const Maximum& second);

// The same rows, with equal ones made one where that saves much.
LikelihoodRows collapsed(LikelihoodRows rows, const Workers& workers);

struct BestOfStarts {
  Maximum best;
  size_t starts = 0;
  size_t starts_at_best = 0;
};

// Of a large table, the starts run on the smallest sample that shows every class, and the best goes on with all rows.
class StartRunner {
 public:
  // The model must outlive the runner.
  StartRunner(const PlainModel& model, LikelihoodRows rows, Random random, const Workers& workers);

  // From so many random starts, and from the classes that `search` finds on all rows. A large table of categories needs
  // no search if a sample shows every class, unless the caller `insists`.
  BestOfStarts run(size_t classes, size_t random_starts, const std::function<Statistics()>& search, bool insists,
                   Meter& meter) const;

 private:
  const PlainModel* model_;
  Random random_;
  Workers workers_;
  std::vector<LikelihoodRows> samples_;  // Rising. Of a small table, the last has all rows.
  std::optional<LikelihoodRows> all_;    // Unless the last sample has them.
};

}  // namespace sortal
