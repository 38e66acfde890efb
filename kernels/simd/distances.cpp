#include "kernels/simd/distances.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/distances.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using PointFloats = hn::CappedTag<float, kPointsAtOnce>;

// To the points in a vector of lanes.
HWY_INLINE hn::Vec<PointFloats> squares_to(const float* point, const float* lanes, size_t dimensions) {
  constexpr size_t kStripes = 4;
  const PointFloats d;
  const auto square = [&](size_t dimension) HWY_ATTR {
    const auto gap = hn::LoadU(d, lanes + dimension * kPointsAtOnce) - hn::Set(d, point[dimension * kPointsAtOnce]);
    return gap * gap;
  };
  hn::Vec<PointFloats> sums[kStripes] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  size_t dimension = 0;
  for (; dimension + kStripes <= dimensions; dimension += kStripes) {
    for (size_t stripe = 0; stripe < kStripes; ++stripe) sums[stripe] += square(dimension + stripe);
  }
  for (; dimension < dimensions; ++dimension) sums[0] += square(dimension);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

void squared_distances_for(const float* point, const float* run, size_t dimensions, float* distances) {
  const PointFloats d;
  for (size_t lane = 0; lane < kPointsAtOnce; lane += hn::Lanes(d))
    hn::StoreU(squares_to(point, run + lane, dimensions), d, distances + lane);
}

void find_nearest_for(const float* points, size_t count, size_t dimensions, size_t point,
                      std::span<NearPoint> nearest) {
  const PointFloats d;
  const float* own = points + place_of_point(point, dimensions);
  std::fill(nearest.begin(), nearest.end(), NearPoint{INFINITY, 0});
  for (size_t first = 0; first < count; first += hn::Lanes(d)) {
    const auto found = squares_to(own, points + place_of_point(first, dimensions), dimensions);
    if (hn::AllFalse(d, found < hn::Set(d, nearest.back().square))) continue;
    float squares[kPointsAtOnce];
    hn::StoreU(found, d, squares);
    for (size_t other = first; other < std::min(count, first + hn::Lanes(d)); ++other) {
      const float square = squares[other - first];
      if (square >= nearest.back().square || other == point) continue;
      size_t place = nearest.size() - 1;
      for (; place > 0 && nearest[place - 1].square > square; --place) nearest[place] = nearest[place - 1];
      nearest[place] = {square, static_cast<uint32_t>(other)};
    }
  }
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(squared_distances_for);
HWY_EXPORT(find_nearest_for);

void find_nearest(const float* points, size_t count, size_t dimensions, size_t point, std::span<NearPoint> nearest) {
  HWY_DYNAMIC_DISPATCH(find_nearest_for)(points, count, dimensions, point, nearest);
}

void squared_distances(const float* point, const float* run, size_t dimensions, float* distances) {
  HWY_DYNAMIC_DISPATCH(squared_distances_for)(point, run, dimensions, distances);
}

}  // namespace sortal
#endif
