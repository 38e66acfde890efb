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
  Tutor(const Shards& rows, std::span<const uint16_t> codes, size_t classes, const LearnOptions& options)
      : rows_(rows),
        options_(options),
        labelled_(rows.local(), codes, classes, true, rows.workers()),
        unlabelled_(rows.local(), codes, classes, false, rows.workers()),
        message_{unlabelled_.rows().empty() ? Objective::kPartition : Objective::kMixture,
                 options.search.message.all_columns} {
    labels_.reserve(labelled_.rows().size());
    for (const uint32_t row : labelled_.rows()) labels_.push_back(codes[row]);
    known_ = count(labelled_.table(), labels_, classes);
    Collective alone;
    const Background background =
        unlabelled_.rows().empty() ? rows.background() : settle_background(labelled_.table(), alone, rows.workers());
    roles_ = message_length(background, Costs(rows.schema(), known_), message_).roles;
  }

  Message message() const { return message_; }

  // The classes, with a label for every row.
  SearchResult learn(const SearchHooks& hooks) {
    SearchResult result;
    Mixture best = unlabelled_.rows().empty() ? scored(known_, 0) : share_out_unlabelled(hooks, result);
    result.labels.resize(rows_.rows());
    for (size_t i = 0; i < labels_.size(); ++i) result.labels[labelled_.rows()[i]] = labels_[i];
    const std::vector<Label> others = classify(unlabelled_.table(), best.classes, best.scored.roles);
    for (size_t i = 0; i < others.size(); ++i) result.labels[unlabelled_.rows()[i]] = others[i];
    result.statistics = std::move(best.classes);
    result.roles = std::move(best.scored.roles);
    result.dependencies = {};
    result.length = best.scored.length;
    return result;
  }

  LeaveOneOut check() const { return leave_one_out(labelled_.table(), labels_, known_, roles_, rows_.workers().count); }

 private:
  struct Mixture {
    Statistics classes;
    Scored scored;
    double nats() const { return scored.length.total(); }
  };

  Statistics count(const Table& table, std::span<const Label> labels, size_t classes) const {
    return count_rows(table, labels, classes, rows_.background().rounding, rows_.workers());
  }

  std::vector<Label> classify(const Table& table, const Statistics& classes, const Roles& roles) const {
    return classify(table, {rows_.schema(), classes, roles, Estimate::kPredictive});
  }

  std::vector<Label> classify(const Table& table, const ClassTables& tables) const {
    std::vector<Label> labels(table.rows());
    if (labels.empty()) return labels;
    best_classes(table, tables, labels, rows_.workers());
    return labels;
  }

  Mixture scored(Statistics classes, double entropy) const {
    Scored length = message_length(rows_.background(), Costs(rows_.schema(), classes), message_, entropy);
    return {std::move(classes), std::move(length)};
  }

  // The unlabelled rows' statistics plus the labelled rows'. New classes follow by mass, if they have half a row.
  Mixture with_known(Statistics classes, double entropy) const {
    std::vector<Label> kept(known_.classes());
    std::iota(kept.begin(), kept.end(), 0);
    for (const Label k : kept) classes.add(k, known_.of(k));
    for (const Label k : classes.by_mass()) {
      if (k >= known_.classes() && classes.mass(k) >= 0.5) kept.push_back(k);
    }
    return scored(classes.select(kept), entropy);
  }

  double labelled_errors(const Mixture& mixture) const {
    const std::vector<Label> chosen = classify(labelled_.table(), mixture.classes, mixture.scored.roles);
    double errors = 0;
    for (size_t row = 0; row < chosen.size(); ++row) {
      if (chosen[row] != labels_[row]) errors += labelled_.table().blocks()[0].weight(row);
    }
    return errors;
  }

  // EM on the unlabelled rows. Where a class has parts, EM would drift from the user's classes towards the table's own,
  // so it stops before the labelled rows are classified clearly worse than at the start.
  Mixture settle(std::span<const Label> start, size_t classes) const {
    constexpr int kMostSteps = 200;
    Mixture mixture = with_known(count(unlabelled_.table(), start, classes), 0);
    const double errors = labelled_errors(mixture);
    const double tolerance = 0.01 + 2e-6 * rows_.background().total.mass(0);
    for (int step = 0; step < kMostSteps; ++step) {
      const ClassTables tables(rows_.schema(), mixture.classes, mixture.scored.roles, Estimate::kVariational);
      Expectation shares = expect_rows(unlabelled_.table(), tables, rows_.background().rounding, {}, rows_.workers());
      Mixture next = with_known(std::move(shares.statistics), shares.entropy);
      const double gain = mixture.nats() - next.nats();
      if (gain <= 0 || labelled_errors(next) > errors + std::sqrt(errors + 1)) break;
      mixture = std::move(next);
      if (gain < tolerance) break;
    }
    return mixture;
  }

  Mixture share_out_unlabelled(const SearchHooks& hooks, SearchResult& untutored) {
    SearchOptions free = options_.search;
    free.message = message_;
    free.classes = 0;
    free.max_classes = kMaxClasses;
    // Correlated columns, taken as independent, would keep the search busy with classes that only stand in for that.
    untutored = search_with_dependencies(rows_, free, hooks);
    // A few labels cannot show which columns matter, but the whole table can.
    for (size_t column = 0; column < roles_.size(); ++column) {
      if (roles_[column] == kBackground) roles_[column] = untutored.roles[column];
    }
    std::vector<Label> start = classify(unlabelled_.table(), known_, roles_);
    Mixture known_only = settle(start, known_.classes());
    const size_t classes = options_.new_classes ? start_new_classes(untutored, start) : known_.classes();
    if (classes == known_.classes()) return known_only;
    Mixture extended = settle(start, classes);
    return extended.nats() < known_only.nats() ? extended : known_only;
  }

  // Moves the unlabelled rows of unclaimed classes to new ones, and returns the number of classes in all.
  size_t start_new_classes(const SearchResult& untutored, std::span<Label> start) const {
    const size_t found = untutored.statistics.classes();
    const ClassTables tables =
        dependent_tables(rows_.schema(), untutored.statistics, untutored.roles, untutored.dependencies);
    const std::vector<Label> others = classify(unlabelled_.table(), tables);
    const ClassOverlap claims(labelled_.table(), classify(labelled_.table(), tables), found, labels_, known_.classes());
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
  const LearnOptions& options_;
  RowSubset labelled_;
  RowSubset unlabelled_;
  Message message_;
  std::vector<Label> labels_;  // Of the labelled rows.
  Statistics known_;           // Of those labels.
  Roles roles_;                // For classifying by those statistics alone.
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
  Tutor tutor(rows, data.labels[column.number], given, options);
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
