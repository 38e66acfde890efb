// Finds a file's decimal mark, by the numbers that can be read in only one way.
#pragma once

#include "engine/table/text/file_layout.h"
#include "engine/table/text/head.h"

namespace sortal {

// Sets the layout's style. Throws if the only evidence could go either way.
void find_number_style(const Head& head, size_t body, FileLayout& layout);

}  // namespace sortal
