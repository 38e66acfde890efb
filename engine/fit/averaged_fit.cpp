#include "engine/fit/averaged_fit.h"

#include <utility>

#include "engine/model/averaging.h"
#include "engine/system/stopwatch.h"

namespace sortal {
namespace {

// The members of a team make their last passes apart, so a signal may have reached only some.
bool was_interrupted(const FitResult& result, Collective* team) {
  double votes = result.search.stop == StopReason::kInterrupted ? 1 : 0;
  if (team != nullptr) team->sum({&votes, 1});
  return votes > 0;
}

}  // namespace

FitResult fit_and_average(const Dataset& data, SearchOptions options, Collective& processes, SearchHooks hooks,
                          OtherFits others) {
  if (options.average == 1) return fit(data, std::move(options), processes, hooks);
  const Stopwatch watch;
  std::vector<Model>& models = others.finished;
  for (;; hooks.resume = nullptr) {
    const bool last = models.size() + 1 == options.average;
    SearchOptions own = options;
    own.time_limit /= static_cast<double>(options.average);
    if (!last) {
      own.seed += models.size() + 1;
      own.start_labels = {};
    }
    FitResult result = fit(data, std::move(own), processes, hooks);
    result.options.time_limit = options.time_limit;
    result.search_seconds = watch.seconds();
    if (was_interrupted(result, hooks.team)) {
      result.search.stop = StopReason::kInterrupted;
      return result;
    }
    if (last) {
      models.insert(models.begin(), result.model);
      result.averaged = average_of(models);
      return result;
    }
    if (others.on_finished) others.on_finished(result.model);
    models.push_back(std::move(result.model));
  }
}

}  // namespace sortal
