#include "engine/bench/replay.h"

#include <catch2/catch.hpp>

#include "kernels/base/parallel.h"

namespace sortal {
namespace {

constexpr TaskCosts kFree{0, 0, 0};

// A run that takes a second, and then waits for loop 1.
TaskRecord after_a_second(std::vector<TaskRecord::Loop> loops) {
  loops.insert(loops.begin(), {1, {{{1, false, 1}}}});
  return {loops};
}

TaskRecord::Loop equal_tasks(int threads, size_t count, const TaskRecord::Task& task) {
  return {threads, std::vector(count, task)};
}

}  // namespace

TEST_CASE("Equal tasks are replayed in as many waves as the workers and the loop's own limit allow") {
  const TaskRecord record = after_a_second({equal_tasks(6, 12, {{2}})});
  CHECK(recorded_seconds(record) == 25);
  CHECK(replayed_seconds(record, 1, kFree) == 25);
  CHECK(replayed_seconds(record, 5, kFree) == 7);
  CHECK(replayed_seconds(record, 64, kFree) == 5);
  CHECK(replayed_seconds(record, 1, {0.5, 0, 0}) == 25 + 13 * 0.5);
}

TEST_CASE("A worker that waits for its loop helps with a loop inside another's task") {
  const TaskRecord record = after_a_second({{2, {{{1}}, {{0, false, 2}}}}, equal_tasks(2, 9, {{1}})});
  CHECK(replayed_seconds(record, 2, kFree) == 6);
}

TEST_CASE("Exclusive steps take turns, and a sleeping helper comes late") {
  CHECK(replayed_seconds(after_a_second({equal_tasks(8, 8, {{1, true}, {2}})}), 8, kFree) == 11);
  // The helper starts at 4 and ends at 14, when the owner has to be woken too.
  CHECK(replayed_seconds(after_a_second({equal_tasks(2, 2, {{10}})}), 2, {0, 1, 3}) == 17);
}

TEST_CASE("A record has each loop inside the task that started it") {
  std::vector<int> workers;
  const TaskRecord record = record_tasks([&] {
    parallel_for(3, 2, [&](size_t task, int worker) {
      workers.push_back(worker);
      if (task == 1) parallel_for(5, 8, [](size_t, int) { const ExclusiveStep step; });
    });
  });
  CHECK(workers == std::vector{0, 1, 0});
  REQUIRE(record.loops.size() == 3);
  CHECK(record.loops[0].tasks.at(0).at(0).loop == 1);
  CHECK(record.loops[1].tasks.at(0).size() == 1);
  CHECK(record.loops[1].tasks.at(1).at(0).loop == 2);
  CHECK(record.loops[2].threads == 5);
  CHECK(record.loops[2].tasks.at(4).at(1).exclusive);
}

}  // namespace sortal
