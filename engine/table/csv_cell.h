// Writes a user's text as a cell of a comma-separated file.
#pragma once

#include <string>
#include <string_view>

namespace sortal {

// Quotes the text if it needs that. Text that a spreadsheet would run as a formula, such as =1+1, gets an apostrophe
// in front. A plain number with a sign is left as it is.
void append_csv_cell(std::string& line, std::string_view text);

// Turns that apostrophe off for the rest of the process. Call it before anything is written.
void write_raw_text();
// Whether any text got the apostrophe since the last call.
bool take_formula_guarded();

// The text without the apostrophe that append_csv_cell adds.
std::string_view without_formula_guard(std::string_view text);

}  // namespace sortal
