// The bootstrap likelihood-ratio test of K classes against one fewer (McLachlan, 1987).
#pragma once

#include <functional>

#include "engine/inference/maximum.h"

namespace sortal {

struct RatioTestOptions {
  size_t resamples = 99;
  size_t starts = 40;
  uint64_t seed = 1;
  int threads = 1;
  bool frequencies = true;          // Whether a weight stands for so many rows, each of which is drawn.
  std::function<bool()> stop = {};  // Polled on the calling thread. If it returns true, ReadStopped is thrown.
};

// Tables are drawn from `fewer`, with the rows' own covariates, weights and missing cells. Returns the share of them,
// counting the real one, on which one more class gains at least as much as on that.
double ratio_p_value(const PlainModel& model, const LikelihoodRows& rows, const Maximum& fewer,
                     const RatioTestOptions& options);

}  // namespace sortal
