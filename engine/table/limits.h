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

inline constexpr size_t kMaxSites = 1'000'000'000;            // Of an alignment, with those that do not vary.
inline constexpr size_t kMaxSparseColumns = 1 << 24;          // Of a matrix, or sites that vary.
inline constexpr uint32_t kMaxItemCount = 1 << 24;            // A float holds it exactly.
inline constexpr uint64_t kMaxEmptyRows = 10'000'000;         // Of a matrix.
inline constexpr uint64_t kMaxExpandedCells = 1'000'000'000;  // Of either, as plain columns in one process.
// See is_sparse_shape().
inline constexpr size_t kFewestSparseColumns = 256;
inline constexpr size_t kManySparseColumns = 4096;

}  // namespace sortal
