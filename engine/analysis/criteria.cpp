#include "engine/analysis/criteria.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/fit/cases.h"
#include "kernels/background/numeric.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"
#include "kernels/rows/sample.h"
#include "search/em.h"
#include "search/meter.h"
#include "search/search.h"

namespace sortal {
namespace {

constexpr uint64_t kStartRows = 20000;  // The starts run on a sample of this size, and the best goes on with all rows.
constexpr double kEmWork = 1e9;         // For the starts together, and again for the best of them.

// Numbers are normal, as in textbooks, but for counts that the classes found would rather send as Poisson.
Structure textbook_structure(const Background& background, const Statistics& classes) {
  Structure structure = basic_structure(background.schema);
  const Roles best = message_length(background, structure, structure.widen(classes), {Objective::kMixture, true}).roles;
  for (size_t column = 0; column < best.size(); ++column)
    structure.roles[column] =
        structure.code(best[column]).name == std::string_view("poisson") ? best[column] : structure.choices(column)[0];
  return structure;
}

// The part of the log-likelihood that the kernels' scores leave out, with densities in place of probabilities.
double common_log_likelihood(const Background& background, const Structure& structure) {
  double sum = 0;
  for (size_t column = 0; column < structure.roles.size(); ++column) {
    const Column& layout = background.schema->columns()[column];
    if (!layout.scale) continue;
    const ColumnBackground& own = background.columns[column];
    const double cells = background.total.of(0)[background.schema->real()[layout.linear].slot];
    const bool normal = structure.roles[column] == structure.choices(column)[0];
    // A message also says which code the column takes, and that is no part of the likelihood.
    sum += kCodeChoiceNats -
           (normal ? own.linear_nats + cells * std::log(layout.scale->range.precision) : own.factorial_nats);
  }
  return sum;
}

struct Maximum {
  Classification last;
  bool converged = false;
};

class CriteriaMaker {
 public:
  CriteriaMaker(const Shards& rows, const CriteriaOptions& options, Structure structure)
      : rows_(rows),
        options_(options),
        structure_(std::move(structure)),
        sample_(rows, draw_rows(rows.rows(), kStartRows, Random(options.search.seed)), 1) {}

  CriteriaRow row_for(size_t classes) const {
    SearchResult mixture = shortest(classes, Objective::kMixture);
    SearchResult partition = shortest(classes, Objective::kPartition);
    CriteriaRow row;
    row.classes = classes;
    row.mixture_bits = to_bits(mixture.length.total());
    row.partition_bits = to_bits(partition.length.total());
    const Maximum best = maximise({structure_.widen(mixture.statistics), structure_.widen(partition.statistics)}, row);

    const double mass = rows_.background().total.mass(0);
    const Statistics& found = best.last.statistics;
    row.log_likelihood = best.last.fit + common_log_likelihood(rows_.background(), structure_);
    row.parameters = classes - 1 + classes * static_cast<size_t>(structure_.parameters());
    row.aic = -2 * row.log_likelihood + 2 * static_cast<double>(row.parameters);
    row.bic = -2 * row.log_likelihood + std::log(mass) * static_cast<double>(row.parameters);
    if (classes > 1) row.entropy = 1 - best.last.entropy / (mass * std::log(classes));
    row.smallest_share = found.mass(found.by_mass().back()) / mass;
    row.converged = best.converged;
    return row;
  }

 private:
  SearchResult shortest(size_t classes, Objective objective) const {
    SearchOptions options = options_.search;
    options.classes = options.max_classes = classes;
    options.message.objective = objective;
    return search(rows_, options);
  }

  // Each class leans towards a few rows.
  Statistics random_start(size_t classes, Random random) const {
    const Background& background = sample_.shards().background();
    std::vector<uint32_t> drawn(classes * (1 + random.below(3)));
    std::vector<Label> labels(drawn.size());
    for (size_t i = 0; i < drawn.size(); ++i) {
      drawn[i] = random.below(sample_.table().rows());
      labels[i] = i % classes;
    }
    Block block = sample_.table().gather(drawn);
    block.set_weights({});
    Table seeds(sample_.table().shared_schema());
    seeds.append(std::move(block));
    Statistics start = count_rows(seeds, labels, classes, background.rounding);
    for (size_t k = 0; k < classes; ++k) start.add(k, background.total.of(0), 1 / background.total.mass(0));
    return start;
  }

  static double tolerance_on(const Shards& rows) { return 5e-4 + 2e-7 * rows.background().total.mass(0); }

  Maximum maximise_on(const Shards& rows, Statistics start, double work, const Workers& workers = {}) const {
    Meter unused;
    Problem problem(rows.local(), rows.background(), structure_, {}, unused);
    problem.workers = workers;
    problem.estimate = Estimate::kLikelihood;
    problem.lasting_classes = start.classes();
    const double steps = work / problem.work.expect(rows.rows(), start.classes());
    Maximum found{{structure_, std::move(start)}};
    found.converged = run_em(problem, found.last,
                             {.tolerance = tolerance_on(rows),
                              .most_steps = static_cast<int>(std::clamp(steps, 20.0, 20000.0)),
                              .to_fixed_point = true});
    return found;
  }

  Maximum maximise(const std::vector<Statistics>& given, CriteriaRow& row) const {
    row.starts = row.classes == 1 ? 1 : given.size() + options_.starts;
    const Random streams = Random(options_.search.seed).branch(row.classes);
    const auto try_start = [&](size_t start) {
      return maximise_on(sample_.shards(),
                         start < given.size() ? given[start] : random_start(row.classes, streams.branch(start)),
                         kEmWork / static_cast<double>(row.starts))
          .last;
    };
    std::vector<double> fits(row.starts);
    parallel_for(fits.size(), options_.search.threads, [&](size_t i, int /*worker*/) { fits[i] = try_start(i).fit; });
    const size_t best = std::max_element(fits.begin(), fits.end()) - fits.begin();
    row.starts_at_best = std::count_if(
        fits.begin(), fits.end(), [&](double fit) { return fit >= fits[best] - 20 * tolerance_on(sample_.shards()); });

    // The best start is run again, which saves holding the statistics of them all.
    const bool sampled = rows_.rows() > kStartRows;
    const Shards& all = sampled ? rows_ : sample_.shards();
    Maximum result = maximise_on(all, try_start(best).statistics, kEmWork, rows_.workers());
    if (!sampled || best == 0) return result;
    // The search has seen all rows, and may have small classes that the sample lacks.
    Maximum searched = maximise_on(all, given[0], kEmWork, rows_.workers());
    return searched.last.fit > result.last.fit ? searched : result;
  }

  const Shards& rows_;
  const CriteriaOptions& options_;
  Structure structure_;
  Sample sample_;
};

size_t rows_that_count(const Table& table) {
  size_t rows = table.rows();
  for (const Block& block : table.blocks()) rows -= std::count(block.weights().begin(), block.weights().end(), 0.0);
  return rows;
}

}  // namespace

std::vector<CriteriaRow> criteria_table(const Dataset& data, const CriteriaOptions& options,
                                        const std::function<void(const CriteriaRow&)>& finished) {
  const size_t limit = std::min(rows_that_count(data.table), kMaxClasses);
  if (options.fewest_classes < 1 || (options.most_classes > 0 && options.most_classes < options.fewest_classes)) {
    throw UsageError("the range of classes must start at 1 or more, and must not fall");
  }
  if (options.starts > kMostStarts)
    throw UsageError(fmt::format("{} takes a number up to {}", spelled("starts"), kMostStarts));
  if (std::max(options.fewest_classes, options.most_classes) > limit) {
    throw UsageError(fmt::format("this table can have at most {} classes; ask for fewer", limit));
  }
  Collective alone;
  const Shards rows(data.table, alone, options.search.threads);
  SearchOptions free = options.search;
  free.message.objective = Objective::kMixture;
  free.classes = 0;
  free.max_classes = kMaxClasses;
  free.join = false;
  const std::vector<Column>& columns = rows.schema().columns();
  const bool needs_classes =
      options.most_classes == 0 ||
      std::any_of(columns.begin(), columns.end(), [](const Column& column) { return column.countable; });
  const Statistics chosen =
      needs_classes ? Cases(rows, counting_of(data), free).search(free).statistics : rows.background().total;
  const size_t most =
      options.most_classes > 0 ? options.most_classes : std::clamp(chosen.classes() + 2, options.fewest_classes, limit);

  const CriteriaMaker maker(rows, options, textbook_structure(rows.background(), chosen));
  std::vector<CriteriaRow> table;
  for (size_t classes = options.fewest_classes; classes <= most; ++classes) {
    table.push_back(maker.row_for(classes));
    if (finished) finished(table.back());
  }
  return table;
}

}  // namespace sortal
