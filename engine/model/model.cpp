#include "engine/model/model.h"

#include <fmt/core.h>

#include "engine/table/unicode.h"
#include "kernels/base/errors.h"

namespace sortal {

ClassTables ColumnSet::tables(std::optional<size_t> hidden) const {
  return dependent_tables(schema(), statistics, roles, dependencies, hidden);
}

void ColumnSet::reorder(std::span<const Label> order) {
  statistics = statistics.select(order);
  if (!squeezed.empty()) squeezed.classes = squeezed.classes.select(order);
  const auto in_order = [&](auto& items) {
    const auto before = items;
    for (size_t k = 0; k < items.size(); ++k) items[k] = before[order[k]];
  };
  in_order(dependencies.gaussians);
  in_order(dependencies.networks);
}

std::vector<double> ColumnSet::nats_saved() const {
  const Costs costs(schema(), statistics);
  std::vector<double> saved(roles.size());
  for (size_t column = 0; column < saved.size(); ++column) {
    saved[column] = background.columns[column].nats - by_class_length(background, costs, column).nats;
  }
  return saved;
}

void Model::require_one_classification() const {
  double in_classes = 0;
  for (size_t k = 0; k < classes(); ++k) in_classes += shaping.statistics.mass(k);
  if (in_classes < 1.5 * mass()) return;
  throw UsageError("this model is an average of several classifications, for predicting; use the fit's own model");
}

const ColumnSet* Model::set_of(const ColumnInfo& column) const {
  if (column.use == ColumnUse::kShapes) return &shaping;
  return column.use == ColumnUse::kDescribed && described ? &*described : nullptr;
}

const ColumnInfo& Model::modelled_column(std::string_view name) const {
  std::vector<std::string> known;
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
