// Finds the lines above a table's rows: titles, the header, and the further header rows of a survey's export.
#pragma once

#include "engine/table/text/file_layout.h"
#include "engine/table/text/head.h"

namespace sortal {

struct HeaderRows {
  size_t first = 0;  // The record of the header or, without one, of the first row.
  size_t body = 0;   // The record after the header rows.
};

// Sets the layout's names, and adds to its notes.
HeaderRows read_header(const Head& head, const TextFormat& format, FileLayout& layout);

// Throws if every column of numbers has a number for its name.
void refuse_data_as_header(const Head& head, size_t header, const FileLayout& layout);

}  // namespace sortal
