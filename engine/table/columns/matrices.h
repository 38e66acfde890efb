// Many columns of whole numbers that are plainly one matrix, such as alleles by locus or counts by gene.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "engine/table/columns/column_typing.h"

namespace sortal {

struct MatrixType {
  ColumnType type = ColumnType::kCategorical;
  std::vector<size_t> changed;  // The columns that, each taken alone, had another type.
  std::string note;
};

// The plans are finished, from these samples.
std::vector<MatrixType> type_matrices(const std::vector<ColumnRequest>& requests,
                                      const std::vector<ColumnProfile>& profiles, const std::vector<ColumnPlan>& plans,
                                      const std::vector<ColumnSample>& samples);

}  // namespace sortal
