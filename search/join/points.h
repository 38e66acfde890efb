// The rows of a sample as points, in the columns that depend on the class.
#pragma once

#include <span>
#include <vector>

#include "kernels/mixture.h"
#include "kernels/rows/table.h"
#include "kernels/simd/distances.h"

namespace sortal {

// A number is one coordinate, in standard units and in logarithms if its code is, and so is an ordered category. Any
// other has one for each value. A missing cell takes the mean. The numbers are then turned and scaled, so that
// directions count the less the more the parts spread along them. Past `tuning::kMostCoordinates`, several coordinates
// share one, each with a random sign.
class Points {
 public:
  // The table is one block, and `parts` has the part of each row.
  Points(const Table& sample, const Structure& structure, std::span<const Label> parts);

  static size_t dimensions_for(const Structure& structure);

  size_t size() const { return size_; }
  size_t dimensions() const { return dimensions_; }
  float at(size_t point, size_t dimension) const { return cells_[place(point, dimension)]; }

  // For each point, the `count` others that are nearest, nearest first. There must be so many.
  std::vector<NearPoint> nearest(size_t count, const Workers& workers) const;

 private:
  size_t place(size_t point, size_t dimension) const {
    return place_of_point(point, dimensions_) + dimension * kPointsAtOnce;
  }

  void add_categories(const Block& block, const CategoricalFeature& feature, size_t first_coordinate);
  void add(size_t point, size_t coordinate, double value);

  size_t size_;
  size_t dimensions_;
  std::vector<float> cells_;
};

}  // namespace sortal
