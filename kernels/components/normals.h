// Numeric columns that are normal or log-normal within each class, each on its own.
#pragma once

#include "kernels/families.h"

namespace sortal {

// A code for every real feature. A refit learns each one's prior, if stating it pays.
ComponentPtr vague_normals(const Schema& schema);

Family normals_family();

}  // namespace sortal
