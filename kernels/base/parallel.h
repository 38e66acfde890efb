// OpenMP loops. Every parallel region of the program starts here.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

namespace sortal {

// Calls body(task, worker) for each task below `tasks`, where worker < threads and no two calls share a worker at
// once. Tasks start in rising order. If some throw, the exception of the lowest task is thrown again here.
void parallel_for(size_t tasks, int threads, const std::function<void(size_t task, int worker)>& body);

// The threads that a kernel may use. The default is the calling thread alone, which is what a oneTBB task passes.
struct Workers {
  int count = 1;
  decltype(&parallel_for) loop = parallel_for;

  // Those of them that are worth waking for so many items of about a nanosecond each.
  Workers for_items(size_t items) const {
    constexpr size_t kItemsEach = 20'000;
    return {static_cast<int>(std::clamp<size_t>(items / kItemsEach, 1, count)), loop};
  }

  // Calls body(first, end) for runs of at most `run` items that cover them all.
  template <class Body>
  void for_runs(size_t items, size_t run, const Body& body) const {
    const auto one = [&](size_t number, int /*worker*/) { body(number * run, std::min(items, (number + 1) * run)); };
    const size_t runs = (items + run - 1) / run;
    if (count > 1 && runs > 1) return loop(runs, count, one);
    for (size_t number = 0; number < runs; ++number) one(number, 0);
  }

  // The same, in a few runs for each worker.
  template <class Body>
  void for_runs(size_t items, const Body& body) const {
    for_runs(items, count == 1 ? items + 1 : items / (4 * static_cast<size_t>(count)) + 1, body);
  }
};

// Ends OpenMP's idle threads, which would otherwise spin beside other work, and would hang a forked child.
void release_idle_threads();

}  // namespace sortal
