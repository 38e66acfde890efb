#include "kernels/simd/distances.h"

#include <algorithm>

#include "tests/kernels/checks.h"

namespace sortal::testing {

TEST_CASE("the nearest points are those that sorting all distances gives") {
  const size_t count = GENERATE(6, 16, 75);
  const size_t dimensions = GENERATE(1, 4, 7);
  Random random(count + dimensions);
  std::vector<float> points(place_of_point(count + kPointsAtOnce, dimensions));
  const auto cell = [&](size_t point, size_t d) -> float& {
    return points[place_of_point(point, dimensions) + d * kPointsAtOnce];
  };
  // Whole coordinates give exact squares, and ties.
  for (size_t point = 0; point < count; ++point) {
    for (size_t d = 0; d < dimensions; ++d) cell(point, d) = static_cast<float>(random.below(5));
  }
  on_every_target([&] {
    for (uint32_t point = 0; point < count; ++point) {
      std::vector<std::pair<float, uint32_t>> sorted;
      for (uint32_t other = 0; other < count; ++other) {
        float square = 0;
        for (size_t d = 0; d < dimensions; ++d)
          square += (cell(point, d) - cell(other, d)) * (cell(point, d) - cell(other, d));
        if (other != point) sorted.emplace_back(square, other);
      }
      std::ranges::sort(sorted);
      std::vector<NearPoint> nearest(5);
      find_nearest(points.data(), count, dimensions, point, nearest);
      for (size_t i = 0; i < nearest.size(); ++i) REQUIRE(std::pair(nearest[i].square, nearest[i].point) == sorted[i]);
    }
  });
}

}  // namespace sortal::testing
