// A record of a run's tasks: how long each takes, and what it waits for. engine/bench/replay.h replays one.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <vector>

namespace sortal {

// Two rules of the executor that a replay must follow. Each thread that joins a loop calls so many more.
inline constexpr int kHelpersCalled = 2;
// Waking a thread takes about as long, and most pauses between loops are shorter.
inline constexpr std::chrono::microseconds kAwakeWhileIdle(60);

struct TaskRecord {
  static constexpr size_t kNoLoop = -1;

  // A task works for a while, and may then start a loop and wait for it.
  struct Step {
    double seconds = 0;
    bool exclusive = false;  // Only one task of its loop at a time can take such a step.
    size_t loop = kNoLoop;
  };
  using Task = std::vector<Step>;
  struct Loop {
    int threads = 1;  // The most that may share it.
    std::vector<Task> tasks = {};
  };

  std::vector<Loop> loops;  // The first has one task: the whole run.
};

// Runs `body` with all its loops on the calling thread, and times their tasks by that thread's processor time.
// Tasks go to each of a loop's workers in turn, so the record includes what it costs to set up and add up so many.
TaskRecord record_tasks(const std::function<void()>& body);

// While one lives, the task does what the other tasks of its loop cannot do at the same time. It only tells the record.
class ExclusiveStep {
 public:
  ExclusiveStep();
  ExclusiveStep(const ExclusiveStep&) = delete;
  ExclusiveStep& operator=(const ExclusiveStep&) = delete;
  ~ExclusiveStep();
};

// For the executor: whether this thread is in record_tasks(), and if so, how it runs a loop.
bool is_recording_tasks();
void record_loop(size_t tasks, int threads, const std::function<bool(size_t task, int worker)>& body);

}  // namespace sortal
