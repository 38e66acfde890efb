#include "kernels/base/task_record.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "kernels/base/replaced.h"

namespace sortal {
namespace {

double thread_seconds() {
  timespec now = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

double seconds_to_read_clock() {
  constexpr int kReadings = 1000;
  const double start = thread_seconds();
  for (int reading = 1; reading < kReadings; ++reading) thread_seconds();
  return (thread_seconds() - start) / kReadings;
}

struct TaskRecorder {
  void end_step(bool exclusive, size_t loop) {
    const double now = thread_seconds();
    task.push_back({std::max(now - std::exchange(last, now) - reading, 0.0), exclusive, loop});
  }

  double reading = seconds_to_read_clock();
  double last = thread_seconds();
  TaskRecord record;
  TaskRecord::Task task;  // The one in hand.
};

thread_local TaskRecorder* task_recorder = nullptr;

}  // namespace

TaskRecord record_tasks(const std::function<void()>& body) {
  TaskRecorder recorder;
  const Replaced recording(task_recorder, &recorder);
  record_loop(1, 1, [&](size_t /*task*/, int /*worker*/) {
    body();
    return true;
  });
  return std::move(recorder.record);
}

ExclusiveStep::ExclusiveStep() {
  if (task_recorder != nullptr) task_recorder->end_step(false, TaskRecord::kNoLoop);
}

ExclusiveStep::~ExclusiveStep() {
  if (task_recorder != nullptr) task_recorder->end_step(true, TaskRecord::kNoLoop);
}

bool is_recording_tasks() { return task_recorder != nullptr; }

void record_loop(size_t tasks, int threads, const std::function<bool(size_t, int)>& body) {
  TaskRecorder& recorder = *task_recorder;
  const size_t loop = recorder.record.loops.size();
  recorder.record.loops.push_back({threads});
  recorder.end_step(false, loop);
  const Replaced inner(recorder.task, {});
  bool more = true;
  for (size_t task = 0; task < tasks && more; ++task) {
    more = body(task, static_cast<int>(task % threads));
    recorder.end_step(false, TaskRecord::kNoLoop);
    recorder.record.loops[loop].tasks.push_back(std::exchange(recorder.task, {}));
  }
}

}  // namespace sortal
