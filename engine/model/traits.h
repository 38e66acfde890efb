// The numbers that make up a class's profile.
#pragma once

#include <optional>
#include <vector>

#include "engine/model/model.h"

namespace sortal {

// The share of one value among a categorical column's filled cells, or else the mean of a numeric column.
struct Trait {
  const ColumnInfo* column = nullptr;
  std::optional<size_t> value;

  // In class k, or without one in the whole table; NaN if there is no filled cell.
  double in(const ColumnSet& set, std::optional<size_t> k) const;
};

std::vector<Trait> traits_of(const ColumnInfo& column);

}  // namespace sortal
