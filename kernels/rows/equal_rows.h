// Finds equal rows by their hashes. Two different rows get one hash with a chance near 2^-64.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/rows/table.h"

namespace sortal {

// Of each row's real features, and its first so many categorical ones.
std::vector<uint64_t> hash_rows(const Table& table, const Workers& workers, size_t features = SIZE_MAX);

// Of which cells each row lacks.
std::vector<uint64_t> hash_missing_cells(const Table& table, const Workers& workers);

inline constexpr size_t kNoEqual = SIZE_MAX;

// For each hash: the place of the first that equals it. If there are weights, those of 0 are passed over, and get
// kNoEqual.
std::vector<size_t> first_equal(std::span<const uint64_t> hashes, std::span<const double> weights = {});

}  // namespace sortal
