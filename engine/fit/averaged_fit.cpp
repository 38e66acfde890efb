#include "engine/fit/averaged_fit.h"

#include <algorithm>
#include <utility>

#include "engine/model/averaging.h"
#include "engine/system/stopwatch.h"

namespace sortal {
namespace {

// Whether any process finds so.
bool any_finds(bool own, Collective& processes, Collective* team) {
  double votes = own ? 1 : 0;
  (team == nullptr ? processes : *team).sum({&votes, 1});
  return votes > 0;
}

}  // namespace

FitResult fit_and_average(const Dataset& data, SearchOptions options, Collective& processes, SearchHooks hooks,
                          OtherFits others) {
  if (options.average == 1) return fit(data, std::move(options), processes, hooks);
  const Stopwatch watch;
  std::vector<Model>& models = others.finished;
  const auto to_come = [&] { return static_cast<double>(options.average - models.size()); };
  const double seconds = options.time_limit * to_come() / static_cast<double>(options.average);
  double longest = 0;
  for (;; hooks.resume = nullptr) {
    // Even a search that is stopped at once makes some passes over the rows.
    const double left = std::max(seconds - watch.seconds(), 0.0);
    const bool cut_short = to_come() > 1 && any_finds(longest > 0 && left < 2 * longest, processes, hooks.team);
    const bool last = cut_short || to_come() == 1;
    SearchOptions own = options;
    own.time_limit = last ? left : left / to_come();
    if (!last) {
      own.seed += models.size() + 1;
      own.start_labels = {};
    }
    FitResult result = fit(data, std::move(own), processes, hooks);
    result.options.time_limit = options.time_limit;
    longest = std::max(longest, result.search_seconds);
    result.search_seconds = watch.seconds();
    // The members of a team make their last passes apart, so a signal may have reached only some.
    if (any_finds(result.search.stop == StopReason::kInterrupted, processes, hooks.team)) {
      result.search.stop = StopReason::kInterrupted;
      return result;
    }
    if (last) {
      if (cut_short) result.search.stop = StopReason::kTimeLimit;
      models.insert(models.begin(), result.model);
      result.averaged = average_of(models);
      return result;
    }
    if (others.on_finished) others.on_finished(result.model);
    models.push_back(std::move(result.model));
  }
}

}  // namespace sortal
