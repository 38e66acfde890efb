// Several classes, named in little room.
#pragma once

#include <span>
#include <string>

#include "engine/model/model.h"

namespace sortal {

// Such as "3, 7, 12 and 5 more". The names take about `width` characters at most, but there is always one.
std::string class_list_text(const Model& model, std::span<const Label> classes, size_t width);

}  // namespace sortal
