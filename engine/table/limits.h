// The largest input that is accepted. kernels/rows/schema.h limits the values in a categorical column.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sortal {

inline constexpr uint64_t kMaxRows = 4'000'000'000;
inline constexpr size_t kMaxColumns = 1'000'000;
inline constexpr size_t kMaxCellBytes = size_t{1} << 20;
inline constexpr size_t kMaxRowBytes = size_t{64} << 20;
inline constexpr double kMaxNumber = 1e150;  // So that squares are finite.
inline constexpr double kMaxTotalWeight = 1e12;

}  // namespace sortal
