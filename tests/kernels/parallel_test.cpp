#include "kernels/base/parallel.h"

#include <atomic>
#include <catch2/catch.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace sortal {
namespace {

// Counts the leaves of a tree of loops, and any call whose worker is out of range or in use.
void count_leaves(int depth, int threads, std::atomic<int>& leaves, std::atomic<int>& faults) {
  if (depth == 0) return static_cast<void>(++leaves);
  std::vector<std::atomic<int>> in_use(threads);
  parallel_for(7, threads, [&](size_t task, int worker) {
    if (worker >= threads || in_use[worker]++ != 0) return static_cast<void>(++faults);
    count_leaves(depth - 1, 1 + static_cast<int>(task), leaves, faults);
    --in_use[worker];
  });
}

}  // namespace

TEST_CASE("Nested loops run each task once, and no two calls share a worker") {
  const int team = GENERATE(1, 2, 3, 16);
  std::atomic<int> leaves = 0;
  std::atomic<int> faults = 0;
  with_threads(team, [&] {
    for (int repeat = 0; repeat < 20; ++repeat) count_leaves(4, team, leaves, faults);
  });
  CHECK(leaves == 20 * 7 * 7 * 7 * 7);
  CHECK(faults == 0);
}

TEST_CASE("The lowest task's exception comes out of nested loops, and the team works on") {
  const auto failing = [] {
    parallel_for(50, 4, [](size_t outer, int) {
      parallel_for(50, 4, [&](size_t inner, int) {
        if (outer >= 20 && inner >= 30) throw std::runtime_error(std::to_string(100 * outer + inner));
      });
    });
  };
  std::atomic<int> calls = 0;
  with_threads(4, [&] {
    CHECK_THROWS_WITH(failing(), "2030");
    CHECK(team_workers().count == 4);
    parallel_while(4, [&](int) { return ++calls < 1000; });
  });
  CHECK(calls >= 1000);
  CHECK(calls < 1004);
  CHECK(team_workers().count == 1);
}

}  // namespace sortal
