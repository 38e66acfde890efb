// Dispersed counts: negative binomial within each class, with one size for the column and a mean for each class.
#pragma once

#include "kernels/families.h"

namespace sortal {

Family negative_binomials_family();

}  // namespace sortal
