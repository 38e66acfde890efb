// Real columns that are jointly normal with one covariance for all classes. The products of all rows are summed once,
// and a class needs only its means, so a pass costs no more than for independent columns, at any width.
#pragma once

#include "kernels/families.h"

namespace sortal {

inline constexpr const char* kSharedCovariance = "shared covariance";
inline constexpr size_t kMostJointColumns = 2000;

// Takes a pass over the rows, and a few more if cells are missing. Every process calls it.
ComponentPtr shared_gaussian(const Shards& rows, std::span<const uint32_t> features);

Family shared_gaussian_family();

}  // namespace sortal
