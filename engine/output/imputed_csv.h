// Writes a table again, with its blanks filled in.
#pragma once

#include "engine/output/line_stream.h"
#include "engine/predict/imputation.h"

namespace sortal {

struct ImputeSummary {
  BatchSummary rows;
  uint64_t filled = 0;
};

// Every other cell keeps its text.
ImputeSummary write_imputed(const Predictor& predictor, const InputFiles& source, const ImputeOptions& options,
                            OutputFile& file);

}  // namespace sortal
