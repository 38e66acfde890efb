#include "engine/analysis/criteria.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/analysis/ratio_test.h"
#include "engine/fit/likelihood_fits.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

size_t rows_that_count(const Table& table) {
  size_t rows = table.rows();
  for (const Block& block : table.blocks()) rows -= std::count(block.weights().begin(), block.weights().end(), 0.0);
  return rows;
}

void check_criteria(const CriteriaOptions& options, size_t limit) {
  if (options.fewest_classes < 1 || (options.most_classes > 0 && options.most_classes < options.fewest_classes)) {
    throw UsageError("the range of classes must start at 1 or more, and must not fall");
  }
  if (options.search.starts > kMostStarts)
    throw UsageError(fmt::format("{} takes a number up to {}", spelled("starts"), kMostStarts));
  if (options.ratio_resamples > kMostRatioResamples)
    throw UsageError(fmt::format("{} takes a number up to {}", spelled("ratio-test"), kMostRatioResamples));
  if (std::max(options.fewest_classes, options.most_classes) > limit) {
    throw UsageError(fmt::format("this table can have at most {} classes; ask for fewer", limit));
  }
}

}  // namespace

std::vector<CriteriaRow> criteria_table(const Dataset& data, const CriteriaOptions& options,
                                        const std::function<void(const CriteriaRow&)>& finished) {
  const size_t limit = std::min(rows_that_count(data.table), kMaxClasses);
  check_criteria(options, limit);
  SearchOptions search = options.search;
  search.likelihood = false;
  SearchHooks hooks;
  hooks.stop_requested = options.stop;
  LikelihoodFits fits(data, search, options.most_classes == 0, hooks);
  const size_t most = options.most_classes > 0
                          ? options.most_classes
                          : std::clamp(fits.chosen().statistics.classes() + 2, options.fewest_classes, limit);
  const RatioTestOptions test{options.ratio_resamples,
                              search.starts,
                              search.seed,
                              search.threads,
                              data.weight_kind == WeightKind::kFrequency,
                              options.stop};
  std::optional<LikelihoodFit> fewer;
  if (test.resamples > 0 && options.fewest_classes > 1) fewer = fits.fit(options.fewest_classes - 1);
  std::vector<CriteriaRow> table;
  for (size_t classes = options.fewest_classes; classes <= most; ++classes) {
    LikelihoodFit fit = fits.fit(classes);
    const auto bits = [&](Objective objective) { return to_bits(fits.shortest(classes, objective).length.total()); };
    CriteriaRow& row =
        table.emplace_back(CriteriaRow{fit.figures, bits(Objective::kMixture), bits(Objective::kPartition)});
    if (fits.stop_reason() == StopReason::kInterrupted) throw ReadStopped();
    if (fewer) {
      row.likelihood_ratio = 2 * (row.log_likelihood - fewer->figures.log_likelihood);
      row.ratio_p_value = ratio_p_value(fits.model(), fits.rows(), fewer->maximum, test);
    }
    if (test.resamples > 0) fewer = std::move(fit);
    if (finished) finished(row);
  }
  return table;
}

}  // namespace sortal
