// A fit together with the other classifications that its predictions are averaged over.
#pragma once

#include <functional>
#include <vector>

#include "engine/fit/fit.h"

namespace sortal {

// For a run that may be stopped and resumed.
struct OtherFits {
  std::vector<Model> finished;  // By earlier attempts. The hooks' state to resume from is that of the next search.
  std::function<void(const Model&)> on_finished = {};
};

// Fits `options.average` times, from consecutive seeds, which share the time limit; or fewer times, but at least twice,
// if time runs out. The options' own seed goes last, so that no labels need be kept meanwhile. An interrupted search
// gives its own result, with no average.
FitResult fit_and_average(const Dataset& data, SearchOptions options, Collective& processes, SearchHooks hooks,
                          OtherFits others = {});

}  // namespace sortal
