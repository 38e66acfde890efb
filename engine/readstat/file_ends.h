// Portable and transport files do not say how many rows they have, so only their last bytes show that they are whole.
#pragma once

#include <cstddef>
#include <string>

namespace sortal {

bool portable_file_is_whole(const std::string& path);
// A file that is cut just where both a row and a record of 80 bytes end cannot be told from a whole one.
bool transport_file_is_whole(const std::string& path, size_t row_bytes);
// ReadStat would read the header of a second table as rows of the first.
bool transport_file_has_one_table(const std::string& path);

}  // namespace sortal
