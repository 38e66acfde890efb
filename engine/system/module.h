// Parts of the program that are loaded only when a run needs them, because their libraries are slow to load or absent.
#pragma once

#include <string>

namespace sortal {

// The function `sortal_NAME_entry` of libsortal_NAME.so, which lies beside the program or library that holds
// the engine, or in ../lib/sortal from there.
// Null if this build has no such module. Throws SystemError if it is there and cannot be loaded.
void* module_entry(const std::string& name);

}  // namespace sortal
