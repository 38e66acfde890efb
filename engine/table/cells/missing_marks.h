// What other programs write for a missing cell. Each could also be a value, so the rest of the table decides.
#pragma once

#include <string_view>

namespace sortal {

// The . of SAS and Stata with its lettered kinds, Mplus's *, SQL's NULL and \N, SPSS's #NULL! and pandas' <NA>.
bool is_missing_mark(std::string_view text);
// .a to .z, in either case.
bool is_lettered_mark(std::string_view text);

// -99, -999, -99.9 and so on; their neighbours down to -96; -66, -77 and -88; and -7, -8 and -9.
bool is_missing_code(double number);

}  // namespace sortal
