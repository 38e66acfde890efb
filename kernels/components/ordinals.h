// Ordered categories: each class tilts the column's shares by a location and a spread.
#pragma once

#include "kernels/families.h"

namespace sortal {

Family ordinals_family();

}  // namespace sortal
