#include "search/request.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"
#include "search/em.h"
#include "search/revision.h"

namespace sortal {

namespace {

uint64_t rows_with_weight(const Shards& rows) {
  double count = 0;
  for (const Block& block : rows.local().blocks()) {
    count += static_cast<double>(block.rows() - std::count(block.weights().begin(), block.weights().end(), 0.0));
  }
  rows.processes().sum({&count, 1});
  return static_cast<uint64_t>(count);
}

Classification continue_mixture(const Shards& rows, const SearchOptions& options, const EarlierMixture& earlier) {
  Meter unused;
  Problem problem(rows.local(), rows.background(), earlier.structure.for_rows(rows), options.message, unused);
  problem.workers = rows.workers();
  problem.lasting_classes = earlier.statistics.classes();
  problem.e_pass = [&](const ClassTables& tables, const Summing& summing) {
    if (problem.fractions()) return rows.expect(tables, summing);
    return Expectation{rows.count(options.start_labels, tables.classes, summing), 0, 0, {}};
  };
  return em_step(problem, problem.tables(earlier.structure, earlier.statistics, Estimate::kVariational),
                 problem.structure, earlier.statistics);
}

}  // namespace

void check_options(const Shards& rows, const SearchOptions& options, const Strategy& strategy) {
  const uint64_t count = rows_with_weight(rows);
  if (count == 0) throw InputError("the table has no row with a weight above 0, so there is nothing to classify");
  if (options.max_classes == 0 || std::max(options.classes, options.max_classes) > kMaxClasses) {
    throw UsageError(fmt::format("the number of classes must be from 1 to {}", kMaxClasses));
  }
  if (options.classes > options.max_classes) {
    throw UsageError(fmt::format("{} is above {}; give only one of them",
                                 spelled("classes", std::to_string(options.classes)),
                                 spelled("max-classes", std::to_string(options.max_classes))));
  }
  if (options.classes > count) {
    throw UsageError(
        fmt::format("{} classes cannot be made from {} rows; ask for at most {}", options.classes, count, count));
  }
  if (strategy.exact_up_to() && rows.schema().sparse() != nullptr) {
    throw UsageError(
        fmt::format("the strategy '{}' needs plain columns; add {}", options.strategy, spelled("categorical", "all")));
  }
  if (const std::optional<size_t> limit = strategy.exact_up_to(); limit && rows.rows() > *limit) {
    throw UsageError(fmt::format("the strategy '{}' takes at most {} rows, and the table has {}; choose another",
                                 options.strategy, *limit, rows.rows()));
  }
}

std::optional<Classification> given_start(const Shards& rows, const SearchOptions& options) {
  const std::vector<Label>& labels = options.start_labels;
  const std::vector<size_t> counts = rows.processes().concatenate<size_t>(
      {labels.empty() ? 0 : size_t{1} + *std::max_element(labels.begin(), labels.end())});
  const size_t classes = *std::max_element(counts.begin(), counts.end());
  if (classes == 0) return {};
  if (labels.size() != rows.local().rows() || classes > kMaxClasses) {
    throw UsageError(fmt::format("the start needs one label for each row, and at most {} classes", kMaxClasses));
  }
  Classification start = fit_labels(rows, labels, rows.count(labels, classes), choices_of(options), options.message);
  if (!options.start_mixture) return start;
  Classification continued = continue_mixture(rows, options, *options.start_mixture);
  return shorter(continued, start) ? continued : start;
}

}  // namespace sortal
