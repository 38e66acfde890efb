// oneTBB, behind the same kind of loop as the kernels' OpenMP one.
#pragma once

#include <functional>

#include "kernels/base/parallel.h"

namespace sortal {

// Runs `body` where task_loop() may use this many threads.
void with_task_threads(int threads, const std::function<void()>& body);

// As parallel_for().
void task_loop(size_t tasks, int threads, const std::function<void(size_t task, int worker)>& body);

}  // namespace sortal
