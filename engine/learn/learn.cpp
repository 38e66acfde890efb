#include "engine/learn/learn.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/learn/unclaimed.h"
#include "engine/output/wording.h"
#include "engine/system/stopwatch.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"
#include "search/em.h"
#include "search/revision.h"

namespace sortal {
namespace {

const ColumnInfo& class_column(const Dataset& data) {
  const std::vector<const ColumnInfo*> columns = columns_used_as(data.columns, ColumnUse::kLabel);
  if (columns.empty())
    throw UsageError(fmt::format("name the column that holds the classes, with {}", spelled("class")));
  const ColumnInfo& column = *columns[0];
  const size_t names = column.values.size() - (column.missing_is_value ? 1 : 0);
  if (names == 0) {
    throw InputError(fmt::format("column '{}' holds no label; fill some in, or find classes with sortal fit",
                                 printable(column.name)));
  }
  if (names > kMaxClasses) {
    throw InputError(fmt::format("column '{}' names {} classes, and at most {} are allowed", printable(column.name),
                                 grouped(names), grouped(kMaxClasses)));
  }
  return column;
}

// Those of the table's rows whose code is, or is not, below `classes`. The table is not copied if that is all of them.
class RowSubset {
 public:
  RowSubset(const Table& whole, std::span<const uint16_t> codes, size_t classes, bool labelled, const Workers& workers)
      : whole_(whole), part_(whole.shared_schema()) {
    for (uint32_t row = 0; row < codes.size(); ++row) {
      if ((codes[row] < classes) == labelled) rows_.push_back(row);
    }
    if (!rows_.empty() && rows_.size() < whole.rows()) part_.append(whole.gather(rows_, workers));
  }

  const std::vector<uint32_t>& rows() const { return rows_; }
  const Table& table() const { return rows_.size() == whole_.rows() ? whole_ : part_; }

 private:
  const Table& whole_;
  Table part_;
  std::vector<uint32_t> rows_;
};

class Tutor {
 public:
  Tutor(const Shards& rows, Counting counting, std::span<const uint16_t> codes, size_t classes,
        const LearnOptions& options)
      : rows_(rows),
        counting_(counting),
        options_(options),
        labelled_(rows.local(), codes, classes, true, rows.workers()),
        unlabelled_(rows.local(), codes, classes, false, rows.workers()),
        message_{unlabelled_.rows().empty() ? Objective::kPartition : Objective::kMixture,
                 options.search.message.all_columns} {
    labels_.reserve(labelled_.rows().size());
    for (const uint32_t row : labelled_.rows()) labels_.push_back(codes[row]);
    Collective alone;
    const Shards own = unlabelled_.rows().empty() ? rows : Shards(labelled_.table(), alone, rows.workers());
    known_ = fit_labels(own, labels_, own.count(labels_, classes), choices_of(options.search), message_);
  }

  Message message() const { return message_; }

  // The classes, with a label for every row.
  SearchResult learn(const SearchHooks& hooks) {
    SearchResult result;
    Classification best = unlabelled_.rows().empty() ? known_ : share_out_unlabelled(hooks, result);
    result.labels = all_labels(classify(unlabelled_.table(), best.structure, best.statistics));
    Scored scored = message_length(rows_.background(), best.structure, best.statistics, message_, best.entropy);
    result.statistics = std::move(best.statistics);
    result.structure = best.structure.with_roles(std::move(scored.roles));
    result.length = scored.length;
    return result;
  }

  LeaveOneOut check() const {
    return leave_one_out(labelled_.table(), labels_, known_.structure, known_.statistics, rows_.background().rounding,
                         rows_.workers().count);
  }

 private:
  std::vector<Label> all_labels(std::span<const Label> others) const {
    std::vector<Label> labels(rows_.rows());
    for (size_t i = 0; i < labels_.size(); ++i) labels[labelled_.rows()[i]] = labels_[i];
    for (size_t i = 0; i < others.size(); ++i) labels[unlabelled_.rows()[i]] = others[i];
    return labels;
  }

  std::vector<Label> classify(const Table& table, const Structure& structure, const Statistics& classes) const {
    std::vector<Label> labels(table.rows());
    if (!labels.empty()) best_classes(table, structure.tables(classes, Estimate::kPredictive), labels, rows_.workers());
    return labels;
  }

  double labelled_errors(const Classification& mixture) const {
    const std::vector<Label> chosen = classify(labelled_.table(), mixture.structure, mixture.statistics);
    double errors = 0;
    for (size_t row = 0; row < chosen.size(); ++row) {
      if (chosen[row] != labels_[row]) errors += labelled_.table().blocks()[0].weight(row);
    }
    return errors;
  }

  // EM on the unlabelled rows. Where a class has parts, EM would drift from the user's classes towards the table's own,
  // so it stops before the labelled rows are classified clearly worse than at the start. New classes follow by mass.
  Classification spread_labels(std::span<const Label> start, size_t classes) const {
    constexpr int kMostSteps = 200;
    const std::vector<Label> labels = all_labels(start);
    Classification mixture =
        fit_labels(rows_, labels, rows_.count(labels, classes), choices_of(options_.search), message_);
    Meter unused;
    Problem problem(rows_.local(), rows_.background(), mixture.structure, message_, unused);
    problem.lasting_classes = known_.classes();
    problem.e_pass = [&](const ClassTables& tables, const Summing& summing) {
      Expectation step = expect_rows(unlabelled_.table(), tables, summing, {}, rows_.workers());
      const Statistics given = count_rows(labelled_.table(), labels_, tables.classes, summing, rows_.workers());
      for (size_t k = 0; k < tables.classes; ++k) step.statistics.add(k, given.of(k));
      return step;
    };
    const double errors = labelled_errors(mixture);
    run_em(problem, mixture,
           {.tolerance = 0.01 + 2e-6 * rows_.background().total.mass(0),
            .most_steps = kMostSteps,
            .allows = [&](const Classification& next) {
              return labelled_errors(next) <= errors + std::sqrt(errors + 1);
            }});
    std::vector<Label> order(known_.classes());
    std::iota(order.begin(), order.end(), 0);
    for (const Label k : mixture.statistics.by_mass()) {
      if (k >= known_.classes() && mixture.statistics.mass(k) > 0) order.push_back(k);
    }
    keep_classes(mixture, order);
    return mixture;
  }

  Classification share_out_unlabelled(const SearchHooks& hooks, SearchResult& untutored) {
    SearchOptions free = options_.search;
    free.message = message_;
    free.classes = 0;
    free.max_classes = kMaxClasses;
    free.join = false;
    untutored = Cases(rows_, counting_, free).search(free, hooks);
    // A few labels cannot show which columns matter, but the whole table can.
    Structure& structure = known_.structure;
    for (size_t column = 0; column < structure.roles.size(); ++column) {
      if (structure.roles[column] == kBackground && untutored.structure.roles[column] != kBackground)
        structure.roles[column] = structure.choices(column)[0];
    }
    std::vector<Label> start = classify(unlabelled_.table(), structure, known_.statistics);
    Classification known_only = spread_labels(start, known_.classes());
    const size_t classes = options_.new_classes ? start_new_classes(untutored, start) : known_.classes();
    if (classes == known_.classes()) return known_only;
    Classification extended = spread_labels(start, classes);
    return shorter(extended, known_only) ? extended : known_only;
  }

  // Moves the unlabelled rows of unclaimed classes to new ones, and returns the number of classes in all.
  size_t start_new_classes(const SearchResult& untutored, std::span<Label> start) const {
    const size_t found = untutored.statistics.classes();
    const std::vector<Label> others = classify(unlabelled_.table(), untutored.structure, untutored.statistics);
    const ClassOverlap claims(labelled_.table(), classify(labelled_.table(), untutored.structure, untutored.statistics),
                              found, labels_, known_.classes());
    std::vector<double> masses(found);
    for (size_t row = 0; row < others.size(); ++row) masses[others[row]] += unlabelled_.table().blocks()[0].weight(row);
    std::vector<Label> new_class(found);
    size_t classes = known_.classes();
    for (const Label k : unclaimed_classes(claims, masses)) {
      if (classes < kMaxClasses) new_class[k] = classes++;
    }
    for (size_t row = 0; row < others.size(); ++row) {
      if (new_class[others[row]] != 0) start[row] = new_class[others[row]];
    }
    return classes;
  }

  const Shards& rows_;
  Counting counting_;
  const LearnOptions& options_;
  RowSubset labelled_;
  RowSubset unlabelled_;
  Message message_;
  std::vector<Label> labels_;  // Of the labelled rows.
  Classification known_;       // Of those labels.
};

void name_new_classes(std::vector<std::string>& names, size_t classes) {
  for (size_t number = 1; names.size() < classes; ++number) {
    const std::string name = fmt::format("new {}", number);
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  }
}

}  // namespace

LearnResult learn_classes(const Dataset& data, const LearnOptions& options, const SearchHooks& hooks) {
  const Stopwatch watch;
  const ColumnInfo& column = class_column(data);
  std::vector<std::string> names(column.values.begin(), column.values.end() - (column.missing_is_value ? 1 : 0));
  const size_t given = names.size();
  Collective alone;
  const Shards rows(data.table, alone, options.search.threads);
  Tutor tutor(rows, counting_of(data), data.labels[column.number], given, options);
  SearchResult found = tutor.learn(hooks);

  SearchOptions used = options.search;
  used.message = tutor.message();
  FitResult result = conclude_fit(data, rows, std::move(used), std::move(found), true);
  name_new_classes(names, result.model.classes());
  result.model.class_names = std::move(names);
  LeaveOneOut check = tutor.check();
  result.search_seconds = watch.seconds();
  return {std::move(result), given, std::move(check)};
}

}  // namespace sortal
