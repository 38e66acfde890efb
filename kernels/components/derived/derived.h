// Columns that write one variable several times. The variable is sent once, and they follow from it for nothing.
#pragma once

#include "kernels/families.h"

namespace sortal {

Family derived_family();

}  // namespace sortal
