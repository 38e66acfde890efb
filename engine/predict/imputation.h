// Values for the missing cells of a batch.
#pragma once

#include <optional>
#include <vector>

#include "engine/predict/question.h"

namespace sortal {

struct ImputeOptions {
  Weighing weighing = Weighing::kAllClasses;
  // With a seed, a row's values are one draw from their joint distribution, as multiple imputation needs.
  // Without, each is its column's best guess.
  std::optional<uint64_t> seed;
};

struct Fill {
  uint32_t row = 0;     // In the batch.
  uint32_t column = 0;  // Among the predictor's columns.
  double value = 0;
};

// By row, then by column. The batch comes from the predictor's full_reader(). A value that the model has not seen
// says nothing about its row, but it is no blank, and gets no fill.
std::vector<Fill> impute(const Predictor& predictor, const Batch& batch, const ImputeOptions& options);

}  // namespace sortal
