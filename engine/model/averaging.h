// One model whose predictions are the mean of those of several classifications of one table.
#pragma once

#include <span>

#include "engine/model/model.h"

namespace sortal {

// It has all their classes, and class 3 of the second is named 2.3.
Model average_of(std::span<const Model> models);

}  // namespace sortal
