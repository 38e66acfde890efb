// Hands the cells of an Arrow array to a stager, as the text or the numbers that a CSV file of it would hold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/table/arrow/arrow_abi.h"
#include "engine/table/staging/column_stager.h"

namespace sortal {

bool is_readable(const ArrowSchema& type);

std::vector<std::string> arrow_texts(const ArrowSchema& type, const ArrowArray& array);

// `rows` cells from `first`, which counts from the array's own offset.
void stage_arrow_column(const ArrowSchema& type, const ArrowArray& array, size_t first, size_t rows,
                        ColumnStager& stager);

}  // namespace sortal
