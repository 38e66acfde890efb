// Streams rows through a model and writes a line for each: predictions or answers.
#pragma once

#include <string>
#include <vector>

#include "engine/predict/question.h"
#include "engine/system/files.h"

namespace sortal {

struct RowSource {
  std::vector<std::string> paths;
  ReadOptions options;
};

struct PredictionColumns {
  bool memberships = false;  // One column for each class.
  size_t surprises = 0;      // Three columns for each.
};

BatchSummary write_predictions(const Predictor& predictor, const RowSource& source, const PredictionColumns& extras,
                               OutputFile& file);

BatchSummary write_answers(const Predictor& predictor, const Question& question, const RowSource& source,
                           OutputFile& file);

}  // namespace sortal
