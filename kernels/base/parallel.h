// The executor. Every parallel loop of the program runs here, on OpenMP's threads, and loops may nest to any depth.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

namespace sortal {

// Calls body(task, worker) for each task below `tasks`, where worker < threads and no two calls share a worker at
// once. The caller is worker 0, and other threads join it as they come free. Tasks start in rising order. If some
// throw, the exception of the lowest task is thrown again here.
void parallel_for(size_t tasks, int threads, const std::function<void(size_t task, int worker)>& body);

// The same for tasks that are not counted beforehand: none starts after one has returned false.
void parallel_while(int threads, const std::function<bool(int worker)>& body);

// Runs `body` on the calling thread, with one team standing by for all its loops, which then start in a microsecond.
// Inside another such call, or inside a loop, it only runs the body.
void with_threads(int threads, const std::function<void()>& body);

// The threads that a kernel may use. The default is the calling thread alone.
struct Workers {
  int count = 1;

  // Those of them that are worth waking for so many items of about a nanosecond each.
  Workers for_items(size_t items) const {
    constexpr size_t kItemsEach = 10'000;
    return {static_cast<int>(std::clamp<size_t>(items / kItemsEach, 1, count))};
  }

  // Those that could start now. It varies from run to run, so it may decide how work is cut, and never a result.
  Workers at_hand() const;

  void loop(size_t tasks, int threads, const std::function<void(size_t task, int worker)>& body) const {
    parallel_for(tasks, std::min(threads, count), body);
  }

  // Calls body(first, end) for runs of at most `run` items that cover them all.
  template <class Body>
  void for_runs(size_t items, size_t run, const Body& body) const {
    const auto one = [&](size_t number, int /*worker*/) { body(number * run, std::min(items, (number + 1) * run)); };
    const size_t runs = (items + run - 1) / run;
    if (count > 1 && runs > 1) return parallel_for(runs, count, one);
    for (size_t number = 0; number < runs; ++number) one(number, 0);
  }

  // The same, in a few runs for each worker.
  template <class Body>
  void for_runs(size_t items, const Body& body) const {
    for_runs(items, count == 1 ? items + 1 : items / (4 * static_cast<size_t>(count)) + 1, body);
  }
};

// All the threads of the team that the caller is in, for code that is handed no Workers. Outside a team, the caller.
Workers team_workers();

// Ends the idle threads, which would hang a forked child.
void release_idle_threads();

}  // namespace sortal
