#include "engine/model/model.h"

#include <fmt/core.h>

#include "kernels/errors.h"

namespace sortal {

std::vector<double> ColumnSet::nats_saved() const {
  const Costs costs(schema(), statistics);
  std::vector<double> saved(roles.size());
  for (size_t column = 0; column < saved.size(); ++column) {
    saved[column] = background.columns[column].nats - by_class_length(background, costs, column).nats;
  }
  return saved;
}

const ColumnSet* Model::set_of(const ColumnInfo& column) const {
  if (column.use == ColumnUse::kShapes) return &shaping;
  return column.use == ColumnUse::kDescribed && described ? &*described : nullptr;
}

const ColumnInfo& Model::modelled_column(std::string_view name) const {
  constexpr size_t kNamesListed = 20;
  std::string known;
  size_t count = 0;
  for (const ColumnInfo& column : columns) {
    if (column.name == name) {
      if (set_of(column) != nullptr) return column;
      throw UsageError(fmt::format("column '{}' was not modelled when the classes were found{}{}", name,
                                   column.reason.empty() ? "" : ": ", column.reason));
    }
    if (set_of(column) != nullptr && ++count <= kNamesListed) known += (count == 1 ? "" : ", ") + column.name;
  }
  throw UsageError(
      fmt::format("the model has no column '{}'; it has {}{}", name, known, count > kNamesListed ? ", ..." : ""));
}

}  // namespace sortal
