// A numeric column's axis cut into pieces, to which its background is fitted.
#pragma once

#include <span>
#include <vector>

#include "kernels/background/axis.h"
#include "kernels/background/profile.h"

namespace sortal {

// Its edges lie halfway between values that could have been written, so a coarse precision is treated exactly.
struct NumericPiece {
  double low = 0, high = 0;  // On the axis.
  double weight = 0;
  double moment = 0;  // The weighted sum of positions.
  double places = 0;  // The values that could have been written in it, apart from holes.
  double holes = 0;   // The spike and the ties that lie in it, which are coded apart.

  void extend(const NumericPiece& next) {
    *this = {low, next.high, weight + next.weight, moment + next.moment, places + next.places, holes + next.holes};
  }
};

// Pieces about `width` wide at the centre, wider in the tails, and narrower at a crowded end. Each has a place.
// `holes` are values, in rising order.
std::vector<NumericPiece> cut_pieces(const NumericAxis& axis, const NumericProfile& profile,
                                     std::span<const double> holes, double width);

// The same for a greater width, by joining those pieces.
std::vector<NumericPiece> join_pieces(std::span<const NumericPiece> pieces, double width);

}  // namespace sortal
