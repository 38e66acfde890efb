// The categories and the pandas index of an Arrow table.
#pragma once

#include <vector>

#include "engine/table/arrow/arrow_abi.h"
#include "engine/table/staging/declared.h"

namespace sortal {

std::vector<Declared> declared_columns(const ArrowSchema& table);

}  // namespace sortal
