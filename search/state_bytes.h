// A search's state as bytes, which only the same build of the program may read.
#pragma once

#include <string>
#include <string_view>

#include "search/state.h"

namespace sortal {

std::string state_to_bytes(const SearchState& state);
SearchState state_from_bytes(std::string_view bytes, const std::shared_ptr<const Schema>& schema);

// For a process that has the structure `like`, whose layout the classification has unless it is empty.
std::string classification_to_bytes(const Classification& classification, const Structure& like);
Classification classification_from_bytes(std::string_view bytes, const Structure& like);

}  // namespace sortal
