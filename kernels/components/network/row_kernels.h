// The vector loops of dependent columns. Each class has a structure of its own, so here rows lie in the lanes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/rows/table.h"

namespace sortal {

// A feature whose values, but for the commonest, are numbered from `first`.
struct IndicatorColumn {
  const uint8_t* codes;
  uint32_t values;
  uint32_t commonest;
  uint32_t first;
};

// Adds to counts[a * width + b], for b <= a, the weight of the rows that have both. `width` is a multiple of 16.
void count_indicator_pairs(const Block& block, std::span<const IndicatorColumn> columns, size_t width, double* counts);

// A score for each cell of a family, padded to at least 32.
struct FamilyScores {
  std::vector<CategoricalFeature> members;  // The last runs fastest.
  std::vector<float> scores;
  size_t cells = 0;
};

// Adds each family's score to those of a tile of rows. A row with a missing member gets a meaningless one.
void add_family_scores(std::span<const FamilyScores> families, const Block& block, size_t start, float* scores);

// The number of bits set in all three of the bit sets, for each third set in `thirds`.
void count_common_bits(const uint64_t* first, const uint64_t* second, const uint64_t* thirds, size_t words,
                       std::span<uint32_t> counts);

}  // namespace sortal
