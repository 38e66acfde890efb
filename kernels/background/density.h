// The distribution of a numeric column's values apart from its spike, when the column ignores the classes.
#pragma once

#include <cstddef>
#include <vector>

#include "kernels/background/axis.h"

namespace sortal {

// Every shape of background is held in this one form: some tied values, and pieces of the axis within which the log of
// a value's probability is linear. The shares of both sum to 1 - beyond.
struct NumericDensity {
  std::vector<double> edges;   // Rising positions on the axis, one more than the pieces.
  std::vector<double> shares;  // For each piece.
  std::vector<double> levels;  // The log of the probability of a value in the middle of the piece.
  std::vector<double> slopes;
  std::vector<double> ties;  // Rising values.
  std::vector<double> tie_shares;
  double beyond = 0;  // The share of the values outside the edges.

  // Whether the sizes agree and the numbers are in their domains.
  bool valid() const;
};

// A shape, with its length in nats: its parameters, and the values under it.
struct FittedDensity {
  double nats = 0;
  NumericDensity density;
};

class BackgroundDistribution {
 public:
  // Both must outlive this object.
  BackgroundDistribution(const NumericScale& scale, const NumericDensity& density);

  // Of a value given as its two cells in the packed table; `logarithm` is unread in a column with none.
  // It is finite for every value.
  double log_probability(double linear, double logarithm) const;

  // The probability of a value up to this one, and its inverse for 0 <= share <= 1, given that it lies in the edges.
  double up_to(double value) const;
  double quantile(double share) const;

 private:
  size_t piece_at(double position) const;
  // The log of the ratio of the densities along the axis at a piece's two ends.
  double tilt(size_t piece) const;
  double pieces_up_to(double value) const;
  double pieces_quantile(double share) const;

  NumericAxis axis_;
  const NumericDensity* density_;
  std::vector<double> below_;  // The shares of the pieces below each edge.
  std::vector<float> tie_cells_;
  double standard_low_, standard_high_;  // The outer edges, as standard values.
};

}  // namespace sortal
