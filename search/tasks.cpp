#include "search/tasks.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <optional>

namespace sortal {

void with_task_threads(int threads, const std::function<void()>& body) {
  if (threads <= 1) return body();
  release_idle_threads();
  // Asked for more threads than there are cores, oneTBB would print a warning and give fewer.
  std::optional<tbb::global_control> allowance;
  constexpr auto kLimit = tbb::global_control::max_allowed_parallelism;
  if (static_cast<size_t>(threads) > tbb::global_control::active_value(kLimit)) allowance.emplace(kLimit, threads);
  tbb::task_arena(threads).execute(body);
}

void task_loop(size_t tasks, int threads, const std::function<void(size_t, int)>& body) {
  std::atomic<size_t> next = 0;
  const auto work = [&](int worker) {
    for (size_t task = next++; task < tasks; task = next++) body(task, worker);
  };
  if (threads <= 1 || tasks <= 1) return work(0);
  tbb::task_group group;
  for (int worker = 1; worker < static_cast<int>(std::min<size_t>(threads, tasks)); ++worker)
    group.run([&work, worker] { work(worker); });
  group.run_and_wait([&work] { work(0); });
}

}  // namespace sortal
