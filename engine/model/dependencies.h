// What a mixture's joint components say of how columns depend on each other within its parts.
#pragma once

#include "engine/model/model.h"
#include "kernels/components/network/network.h"

namespace sortal {

struct Dependencies {
  explicit Dependencies(const ColumnSet& set);

  const Component* gaussian = nullptr;  // Of the columns that are jointly normal or Student's t.
  size_t gaussian_place = 0;
  bool shared_covariance = false;
  std::vector<const Network*> networks;  // One for each part, or none.
};

}  // namespace sortal
