// The order in which a categorical column's values are shown.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "engine/model/model.h"

namespace sortal {

// The codes: from the lowest value to the highest if they have an order, and otherwise rising.
inline std::vector<size_t> codes_in_order(const Schema& schema, const ColumnInfo& column) {
  const std::vector<uint32_t>& ranks = schema.columns()[column.number].ranks;
  std::vector<size_t> codes(column.values.size());
  std::iota(codes.begin(), codes.end(), 0);
  if (!ranks.empty()) std::sort(codes.begin(), codes.end(), [&](size_t a, size_t b) { return ranks[a] < ranks[b]; });
  return codes;
}

}  // namespace sortal
