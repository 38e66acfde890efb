// Counts out of each row's total: shares for each class, and a total that is sent by class only if that is shorter.
#pragma once

#include "kernels/families.h"

namespace sortal {

Family multinomial_family();

}  // namespace sortal
