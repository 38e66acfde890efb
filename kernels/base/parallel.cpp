#include "kernels/base/parallel.h"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

namespace sortal {

void parallel_for(size_t tasks, int threads, const std::function<void(size_t, int)>& body) {
  if (threads <= 1 || tasks <= 1) {
    for (size_t task = 0; task < tasks; ++task) body(task, 0);
    return;
  }
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  std::exception_ptr failure;
  size_t failed_task = tasks;
#pragma omp parallel num_threads(static_cast <int>(std::min <size_t>(threads, tasks)))
  for (size_t task = next++; task < tasks; task = next++) {
    try {
      body(task, omp_get_thread_num());
    } catch (...) {
      next = tasks;
      const std::lock_guard lock(mutex);
      if (task < failed_task) {
        failed_task = task;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void release_idle_threads() { omp_pause_resource_all(omp_pause_soft); }

}  // namespace sortal
