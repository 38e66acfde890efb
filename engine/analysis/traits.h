// The numbers that make up a class's profile.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/model/model.h"

namespace sortal {

// The share of one value among a categorical column's filled cells, or else the mean of a numeric column.
struct Trait {
  const ColumnInfo* column = nullptr;
  std::optional<size_t> value;

  // In a class with these statistics; NaN if it has no filled cell.
  double in(const Schema& schema, std::span<const double> sums) const;
};

std::vector<Trait> traits_of(const ColumnInfo& column);

}  // namespace sortal
