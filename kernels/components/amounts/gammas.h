// Amounts that are gamma within each class: one shape for the column, and a rate for each class.
#pragma once

#include "kernels/families.h"

namespace sortal {

Family gammas_family();

}  // namespace sortal
