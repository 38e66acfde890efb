// The background of a numeric column as a histogram whose bins follow the data.
#pragma once

#include <span>

#include "kernels/background/density.h"
#include "kernels/background/pieces.h"

namespace sortal {

// It may have only one peak, apart from values that are heaped: a valley is evidence of classes.
// Each bin is a run of pieces. The message states the tree of cuts, and how each cut divides its rows.
FittedDensity fit_histogram(std::span<const NumericPiece> pieces);

}  // namespace sortal
