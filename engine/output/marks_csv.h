// marks.csv: for a sparse column, what profiles.csv would have a line for each of.
#pragma once

#include <string>

#include "engine/model/model.h"

namespace sortal {

std::string marks_csv(const Model& model);

}  // namespace sortal
