// Tells a further header row, such as one of units or of a survey's questions, from a first row of data.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/table/text/head.h"

namespace sortal {

enum class RowVerdict : uint8_t { kData, kHeader, kEither };

// Compares the record with the rows below it. `header` is the record of the names.
RowVerdict judge_row(const Head& head, size_t header, size_t record);

// Whether it is the line of JSON with which Qualtrics ends its header.
bool holds_import_ids(const Head& head, size_t record);

}  // namespace sortal
