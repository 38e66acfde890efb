// Replays a record of tasks on ideal workers, by the executor's own rules. They are as quick as the one that was timed,
// and never wait for memory, for each other's caches or for the disk.
#pragma once

#include "kernels/base/task_record.h"

namespace sortal {

// In seconds. The defaults are those of a quiet server.
struct TaskCosts {
  double claim = 5e-8;  // To take a loop's next task.
  double call = 1e-6;   // From a call for help until a thread that was awake starts.
  double wake = 5e-5;   // The same for a thread that slept.
  bool measured = false;
};

// Times this machine's executor on two threads, unless no second processor is free.
TaskCosts measure_task_costs();

// The time of all the tasks together.
double recorded_seconds(const TaskRecord& record);

double replayed_seconds(const TaskRecord& record, int workers, const TaskCosts& costs);

}  // namespace sortal
