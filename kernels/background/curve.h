// The background of a numeric column as a smooth curve with one peak.
#pragma once

#include <span>

#include "kernels/background/density.h"
#include "kernels/background/pieces.h"

namespace sortal {

// The log of the density is a weighted sum of terms: those of a familiar family, and as many corrections as pay for
// themselves. A curve with a valley is refused, since a valley is what shows classes in a single column.
// The pieces must have some weight.
FittedDensity fit_curve(const NumericAxis& axis, const Extent& extent, std::span<const NumericPiece> pieces);

}  // namespace sortal
