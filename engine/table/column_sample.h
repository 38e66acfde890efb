// A fixed sample of a column's filled cells, in the order of their rows.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "engine/table/column_profile.h"

namespace sortal {

enum class SampleKind : uint8_t { kNone, kNumbers, kTexts };

struct ColumnSample {
  std::vector<double> numbers;
  std::vector<double> weights;  // Of the numbers, if the table has weights.
  std::vector<std::string> texts;
};

// Cells are picked by their global number among the column's filled cells of weight above 0. So missing cells and rows
// of weight 0 change nothing, and a column that is nearly empty still gets a full sample.
std::vector<ColumnSample> sample_columns(const Staging& staging, const std::vector<Piece>& pieces,
                                         const std::vector<ColumnProfile>& profiles,
                                         const std::vector<SampleKind>& kinds, int threads, Collective& collective);

}  // namespace sortal
