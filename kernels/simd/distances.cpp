#include "kernels/simd/distances.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/distances.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void squared_distances_for(const float* point, const float* run, size_t dimensions, float* distances) {
  constexpr size_t kStripes = 4;
  const hn::CappedTag<float, kPointsAtOnce> d;
  for (size_t lane = 0; lane < kPointsAtOnce; lane += hn::Lanes(d)) {
    const auto square = [&](size_t dimension) HWY_ATTR {
      const auto gap =
          hn::LoadU(d, run + dimension * kPointsAtOnce + lane) - hn::Set(d, point[dimension * kPointsAtOnce]);
      return gap * gap;
    };
    hn::Vec<decltype(d)> sums[kStripes] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
    size_t dimension = 0;
    for (; dimension + kStripes <= dimensions; dimension += kStripes) {
      for (size_t stripe = 0; stripe < kStripes; ++stripe) sums[stripe] += square(dimension + stripe);
    }
    for (; dimension < dimensions; ++dimension) sums[0] += square(dimension);
    hn::StoreU((sums[0] + sums[1]) + (sums[2] + sums[3]), d, distances + lane);
  }
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(squared_distances_for);

void squared_distances(const float* point, const float* run, size_t dimensions, float* distances) {
  HWY_DYNAMIC_DISPATCH(squared_distances_for)(point, run, dimensions, distances);
}

}  // namespace sortal
#endif
