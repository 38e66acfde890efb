// Distances from one point to a run of others, which lie in the lanes of a vector.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace sortal {

// Points are stored [run][dimension][point in the run].
inline constexpr size_t kPointsAtOnce = 16;

inline size_t place_of_point(size_t point, size_t dimensions) {
  return point / kPointsAtOnce * kPointsAtOnce * dimensions + point % kPointsAtOnce;
}

// Fills one distance for each point of the run. The sums have one order on every target.
void squared_distances(const float* point, const float* run, size_t dimensions, float* distances);

struct NearPoint {
  float square;
  uint32_t point;
};

// Fills `nearest` with the points nearest to one of them, in order. The distances are those of squared_distances.
void find_nearest(const float* points, size_t count, size_t dimensions, size_t point, std::span<NearPoint> nearest);

}  // namespace sortal
