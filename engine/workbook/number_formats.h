// What Excel's formats of numbers say of their meaning (ECMA-376, part 1, sections 18.8.30 and 18.8.31).
#pragma once

#include <cstddef>
#include <string_view>

#include "engine/table/text/sheet_cells.h"

namespace sortal {

NumberLook look_of_built_in_format(size_t number);
NumberLook look_of_format(std::string_view code);  // Such as "0.0%" or "d mmm yyyy".

}  // namespace sortal
