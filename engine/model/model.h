// A fitted model: all that is needed to describe the classes and to classify new rows.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/regression.h"
#include "engine/table/column_info.h"
#include "kernels/length.h"
#include "search/options.h"

namespace sortal {

// For each column: the sum, in spreads, of what the squeeze of far standard values took away. See means.h.
struct SqueezedSums {
  bool empty() const { return classes.classes() == 0; }  // If no column reaches that far.
  double of(size_t column, std::optional<size_t> k) const {
    return empty() ? 0 : (k ? classes.of(*k) : total.of(0))[column];
  }

  Statistics total;
  Statistics classes;
};

// The classes as seen in one set of columns.
struct ColumnSet {
  Background background;  // With the schema. Its rounding belongs to a table, and is not saved.
  Statistics statistics;
  Structure structure;
  SqueezedSums squeezed = {};
  std::optional<Variances> likelihood = {};  // If its estimates are by maximum likelihood, with no prior.

  const Schema& schema() const { return *background.schema; }
  // The statistics of class k, or without one of the whole table.
  std::span<const double> sums(std::optional<size_t> k) const { return k ? statistics.of(*k) : background.total.of(0); }
  bool by_class(size_t column) const { return structure.roles[column] != kBackground; }
  // For a column that is coded by class.
  const char* code_name(size_t column) const { return structure.code(structure.roles[column]).name; }
  ClassTables tables() const {
    return structure.tables(statistics, likelihood ? Estimate::kLikelihood : Estimate::kPredictive);
  }
  // Puts the classes in this order.
  void reorder(std::span<const Label> order);
  // For each column: the nats by which its code by class is shorter than its background. They may be negative.
  // A column that is sent with others counts as if it were alone.
  std::vector<double> nats_saved() const;
};

// For each group: the sums of its members. Groups are numbered from 0, with none left out.
Statistics group_statistics(const Statistics& members, std::span<const Label> groups);

struct Model {
  std::vector<ColumnInfo> columns;  // Every column of the training table, in order.
  Message message;
  std::string allowed_dependencies = "covariance";  // The fit's option, which an update keeps.
  bool paper_prior = false;
  bool joins = true;         // The same for these two.
  bool interrupted = false;  // Its search was.
  ColumnSet shaping;         // The classes. If they are made of parts, it describes them, and the parts predict.
  std::optional<ColumnSet> described;    // Counted over the labels, with every column by class.
  std::vector<std::string> class_names;  // Labels, or numbers with gaps. Without them, classes are 1, 2, ...
  std::vector<std::string> missing;      // The texts that meant missing.
  // Both are empty if `shaping` is the one mixture.
  std::vector<ColumnSet> parts;
  std::vector<Label> part_classes;
  std::vector<std::vector<Label>> levels =
      {};                                // For each coarser level that the fit was asked for: each class's group.
  std::optional<Regression> regression;  // Of the part on covariates, which are among the described columns.

  size_t classes() const { return shaping.statistics.classes(); }
  // The mixtures whose components are the parts: one, or several in an average. Parts are numbered through them.
  std::span<const ColumnSet> mixtures() const { return parts.empty() ? std::span(&shaping, 1) : std::span(parts); }
  size_t part_count() const { return parts.empty() ? classes() : part_classes.size(); }
  bool is_joined() const { return part_count() > classes(); }
  Label class_of(size_t part) const { return parts.empty() ? part : part_classes[part]; }
  // Sets `shaping` to the classes of these parts. With one mixture and no `class_of`, each part is a class.
  void set_parts(std::vector<ColumnSet> mixtures, std::vector<Label> class_of);
  // Puts the classes in this order.
  void reorder(std::span<const Label> order);
  double mass() const { return shaping.background.total.mass(0); }
  // Whether the classes were learnt from labels.
  bool tutored() const { return !class_names.empty() && !columns_used_as(columns, ColumnUse::kLabel).empty(); }
  std::string class_name(size_t k) const { return class_names.empty() ? std::to_string(k + 1) : class_names[k]; }

  // Throws UsageError for an averaged model, whose classes are those of several classifications side by side.
  void require_one_classification() const;
  // Throws UsageError if it has a sparse column.
  void require_plain_columns(std::string_view purpose) const;
  // The set that holds this column, at `column.number`; null for a column that is neither shaping nor described.
  const ColumnSet* set_of(const ColumnInfo& column) const;
  // A column that the model has a distribution for. Throws UsageError for any other name.
  const ColumnInfo& modelled_column(std::string_view name) const;
};

}  // namespace sortal
