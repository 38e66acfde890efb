// Writes synthetic rows.
#pragma once

#include <string>

#include "engine/predict/sampler.h"
#include "engine/system/files.h"

namespace sortal {

struct SampleOptions {
  uint64_t rows = 0;
  uint64_t seed = 1;
  std::optional<std::string> only_class;
  std::optional<std::string> class_column;  // The name of a last column, which holds each row's class.
  int threads = 1;
};

// The columns are those that the model has a distribution for.
void write_sample(const Predictor& predictor, const SampleOptions& options, OutputFile& file);

}  // namespace sortal
