#include "engine/model/model.h"

#include <fmt/core.h>
#include <algorithm>

#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {

void ColumnSet::reorder(std::span<const Label> order) {
  statistics = statistics.select(order);
  if (!squeezed.empty()) squeezed.classes = squeezed.classes.select(order);
}

Statistics group_statistics(const Statistics& members, std::span<const Label> groups) {
  Statistics sums(size_t{1} + *std::max_element(groups.begin(), groups.end()), members.slots());
  for (size_t k = 0; k < groups.size(); ++k) sums.add(groups[k], members.of(k));
  return sums;
}

void Model::set_parts(std::vector<ColumnSet> mixtures, std::vector<Label> class_of) {
  part_classes = std::move(class_of);
  levels.clear();
  if (part_classes.empty()) {
    shaping = std::move(mixtures[0]);
    parts.clear();
    return;
  }
  parts = std::move(mixtures);
  Structure plain = parts[0].structure.plain();
  Statistics sums(0, plain.slots());
  SqueezedSums squeezed{parts[0].squeezed.total, Statistics(0, plain.roles.size())};
  for (const ColumnSet& set : parts) {
    const Statistics own = plain.widen(set.statistics);
    for (size_t k = 0; k < own.classes(); ++k) sums.append(own.of(k));
    squeezed.classes.append(set.squeezed.classes.values());
    for (size_t column = 0; column < plain.roles.size(); ++column) {
      if (plain.roles[column] == kBackground && set.by_class(column)) plain.roles[column] = plain.choices(column)[0];
    }
  }
  if (!squeezed.empty()) squeezed.classes = group_statistics(squeezed.classes, part_classes);
  shaping = {parts[0].background, group_statistics(sums, part_classes), std::move(plain), std::move(squeezed)};
}

void Model::reorder(std::span<const Label> order) {
  shaping.reorder(order);
  if (described) described->reorder(order);
  if (regression && parts.empty()) regression->reorder(order);
  const std::vector<Label> places = places_in(order);
  for (Label& k : part_classes) k = places[k];
}

std::vector<double> ColumnSet::nats_saved() const {
  const CodeLengths codes(background, structure, Costs(structure, statistics));
  std::vector<double> saved(structure.roles.size());
  for (size_t column = 0; column < saved.size(); ++column) {
    saved[column] = background.columns[column].nats - codes.nats[codes.best_choice(structure, column)];
  }
  return saved;
}

void Model::require_one_classification() const {
  if (shaping.statistics.total_mass() < 1.5 * mass()) return;
  throw UsageError("this model is an average of several classifications, for predicting; use the fit's own model");
}

void Model::require_plain_columns(std::string_view purpose) const {
  if (find_matrix_column(columns) == nullptr) return;
  throw UsageError(fmt::format("this model has its matrix as one sparse column. To {}, fit it with {}", purpose,
                               spelled("store", "plain")));
}

const ColumnSet* Model::set_of(const ColumnInfo& column) const {
  if (column.use == ColumnUse::kShapes) return &shaping;
  return column.use == ColumnUse::kDescribed && described ? &*described : nullptr;
}

const ColumnInfo& Model::modelled_column(std::string_view name) const {
  std::vector<std::string> known;
  if (std::ranges::none_of(columns,
                           [&](const ColumnInfo& column) { return column.name == name && set_of(column) != nullptr; }))
    require_plain_columns("ask about a column");
  for (const ColumnInfo& column : columns) {
    const bool modelled = set_of(column) != nullptr;
    if (column.name == name) {
      if (modelled) return column;
      throw UsageError(fmt::format("column {} was not modelled when the classes were found{}{}", shown(name),
                                   column.reason.empty() ? "" : ": ", column.reason));
    }
    if (modelled) known.push_back(column.name);
  }
  throw UsageError(fmt::format("the model has no column {}; it has {}", shown(name), shown_list(known)));
}

}  // namespace sortal
