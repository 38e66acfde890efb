// What can still be measured in a row, and what each measurement would show given the row's known cells.
#pragma once

#include <optional>

#include "engine/decide/classes/result_tables.h"
#include "engine/predict/predictor.h"

namespace sortal::decide {

// It holds working space, so each thread needs its own.
class OpenMeasurements {
 public:
  // The predictor and the problem must outlive it. The planner takes results as independent within a class, so this
  // throws a UsageError if a plan of this depth could take two measurements that are not.
  OpenMeasurements(const Predictor& predictor, const ClassProblem& problem, size_t depth);

  // For each of the problem's measurements: null if its cell is known. They hold until the next call.
  std::span<const Measurement* const> in(const Block& block, const RowBelief& belief);

 private:
  struct Measured {
    const ModelledColumn* column = nullptr;
    CategoricalFeature feature;  // A numeric column's bins show a missing cell too.
    Measurement given_row;
  };

  void refuse_linked_pairs() const;

  const Predictor& predictor_;
  const ClassProblem& problem_;
  std::vector<Measured> measured_;
  std::vector<const Measurement*> open_;
};

}  // namespace sortal::decide
