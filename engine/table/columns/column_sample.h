// A fixed sample of a column's filled cells, in the order of their rows.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "engine/table/columns/column_profile.h"

namespace sortal {

enum class SampleKind : uint8_t { kNone, kNumbers, kTexts };

struct ColumnSample {
  std::vector<double> numbers;
  std::vector<double> weights;  // Of the numbers, if the table has weights.
  std::vector<std::string> texts;
};

// Rows are picked by their global number among those of weight above 0. In a column with many missing cells only the
// filled ones are numbered, so that it still gets a full sample.
std::vector<ColumnSample> sample_columns(const Staging& staging, const std::vector<Piece>& pieces,
                                         const std::vector<ColumnProfile>& profiles,
                                         const std::vector<SampleKind>& kinds, int threads, Collective& collective);

}  // namespace sortal
