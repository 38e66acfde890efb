// Numeric columns with heavy tails: Student's t within each class, each column on its own.
#pragma once

#include "kernels/families.h"

namespace sortal {

ComponentPtr students(const Schema& schema, std::span<const uint32_t> features);

Family students_family();

}  // namespace sortal
