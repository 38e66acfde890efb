// Files of SPSS, Stata and SAS as a source of rows.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/table/staging/row_source.h"

namespace sortal {

// One process's share of the rows. Each process holds the whole files. Null if they are of other kinds.
std::unique_ptr<RowSource> open_if_labelled(const std::vector<std::string>& paths, const TextFormat& format, int rank,
                                            int ranks);

}  // namespace sortal
