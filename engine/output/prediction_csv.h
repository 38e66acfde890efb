// Streams rows through a model and writes a line for each: predictions or answers.
#pragma once

#include "engine/output/line_stream.h"
#include "engine/predict/question.h"

namespace sortal {

struct PredictionColumns {
  bool memberships = false;  // One column for each class.
  size_t surprises = 0;      // Three columns for each.
};

BatchSummary write_predictions(const Predictor& predictor, const InputFiles& source, const PredictionColumns& extras,
                               OutputFile& file);

BatchSummary write_answers(const Predictor& predictor, const Question& question, const InputFiles& source,
                           OutputFile& file);

}  // namespace sortal
