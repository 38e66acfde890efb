// Which columns depend on the class, and through which code.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/rows/schema.h"

namespace sortal {

// For each column: its code among Column::codes, or kBackground.
using Roles = std::vector<int8_t>;
inline constexpr int8_t kBackground = -1;

// The terms of the columns that are coded by class.
inline std::vector<uint32_t> terms_in_use(const Schema& schema, const Roles& roles) {
  std::vector<uint32_t> terms;
  for (size_t column = 0; column < roles.size(); ++column) {
    if (roles[column] == kBackground) continue;
    for (const uint32_t term : schema.columns()[column].codes[roles[column]].terms) terms.push_back(term);
  }
  return terms;
}

}  // namespace sortal
