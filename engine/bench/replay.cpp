#include "engine/bench/replay.h"

#include <algorithm>
#include <atomic>
#include <queue>
#include <span>
#include <thread>
#include <utility>

#include "engine/system/stopwatch.h"
#include "kernels/base/parallel.h"

namespace sortal {
namespace {

constexpr size_t kNoLoop = TaskRecord::kNoLoop;
constexpr double kAwakeSeconds = std::chrono::duration<double>(kAwakeWhileIdle).count();

class Replay {
 public:
  Replay(const TaskRecord& record, int workers, const TaskCosts& costs)
      : record_(record), costs_(costs), loops_(record.loops.size()), workers_(workers) {
    for (int worker = workers - 1; worker > 0; --worker) idle_.push_back(worker);
    open(0, 0);
  }

  double run() {
    for (events_.emplace(0, 0); !events_.empty();) {
      const auto [time, worker] = events_.top();
      events_.pop();
      now_ = time;
      while (advance(worker)) {
      }
      if (worker == 0 && workers_[0].frames.empty()) break;
    }
    return now_;
  }

 private:
  struct Loop {
    size_t parent = kNoLoop;
    int owner = 0;
    size_t next = 0;
    int joined = 1;
    int helpers = 0;
    double exclusive_until = 0;
  };
  struct Frame {
    size_t loop;
    std::span<const TaskRecord::Step> steps = {};  // Those left of the task in hand.
    size_t starts = kNoLoop;                       // The loop that its last step leads to.
  };
  struct Worker {
    size_t waits_for() const { return frames.empty() ? kNoLoop : frames.back().loop; }

    std::vector<Frame> frames;
    double idle_since = -1;
  };

  bool wants_help(size_t loop) const {
    return loops_[loop].joined < record_.loops[loop].threads && loops_[loop].next < record_.loops[loop].tasks.size();
  }

  bool lies_within(size_t loop, size_t outer) const {
    do {
      loop = loops_[loop].parent;
    } while (loop != kNoLoop && loop != outer);
    return loop == outer;
  }

  void call(int worker) {
    std::erase(idle_, worker);
    events_.emplace(now_ + (now_ - workers_[worker].idle_since < kAwakeSeconds ? costs_.call : costs_.wake), worker);
  }

  void call_helpers(size_t loop) {
    int wanted = wants_help(loop) ? std::min(kHelpersCalled, record_.loops[loop].threads - loops_[loop].joined) : 0;
    for (size_t i = idle_.size(); i-- > 0 && wanted > 0;) {
      if (!lies_within(loop, workers_[idle_[i]].waits_for())) continue;
      call(idle_[i]);
      --wanted;
    }
  }

  void open(size_t loop, int worker) {
    loops_[loop] = {workers_[worker].waits_for(), worker};
    workers_[worker].frames.push_back({loop});
    board_.push_back(loop);
    call_helpers(loop);
  }

  bool help(int worker) {
    std::erase_if(board_, [&](size_t loop) { return !wants_help(loop); });
    const auto found = std::find_if(board_.begin(), board_.end(),
                                    [&](size_t loop) { return lies_within(loop, workers_[worker].waits_for()); });
    if (found == board_.end()) {
      workers_[worker].idle_since = now_;
      idle_.push_back(worker);
      return false;
    }
    ++loops_[*found].joined;
    ++loops_[*found].helpers;
    workers_[worker].frames.push_back({*found});
    call_helpers(*found);
    return true;
  }

  // Returns whether the worker has more to do at this moment.
  bool advance(int worker) {
    std::vector<Frame>& frames = workers_[worker].frames;
    if (frames.empty()) return help(worker);
    Frame& frame = frames.back();
    Loop& loop = loops_[frame.loop];
    if (frame.starts != kNoLoop) {
      open(std::exchange(frame.starts, kNoLoop), worker);
      return true;
    }
    if (!frame.steps.empty()) {
      const TaskRecord::Step& step = frame.steps.front();
      frame = {frame.loop, frame.steps.subspan(1), step.loop};
      const double end = (step.exclusive ? std::max(now_, loop.exclusive_until) : now_) + step.seconds;
      if (step.exclusive) loop.exclusive_until = end;
      events_.emplace(end, worker);
      return false;
    }
    if (loop.next < record_.loops[frame.loop].tasks.size()) {
      frame.steps = record_.loops[frame.loop].tasks[loop.next++];
      events_.emplace(now_ + costs_.claim, worker);
      return false;
    }
    if (loop.owner == worker && loop.helpers > 0) return help(worker);
    if (loop.owner != worker && --loop.helpers == 0 && workers_[loop.owner].waits_for() == frame.loop &&
        std::count(idle_.begin(), idle_.end(), loop.owner) > 0)
      call(loop.owner);
    frames.pop_back();
    return true;
  }

  using Event = std::pair<double, int>;

  const TaskRecord& record_;
  TaskCosts costs_;
  std::vector<Loop> loops_;
  std::vector<Worker> workers_;
  std::vector<size_t> board_;
  std::vector<int> idle_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  double now_ = 0;
};

constexpr double kLongestWait = 5e-4;

// The time until the second task of a loop starts, while the first holds its thread. Other programs can only add to
// it, so this is the lowest decile.
double seconds_until_helped(std::chrono::microseconds pause) {
  std::vector<double> times(200);
  for (double& time : times) {
    if (pause.count() > 0) std::this_thread::sleep_for(pause);
    std::atomic<bool> helped = false;
    const Stopwatch watch;
    parallel_for(2, 2, [&](size_t task, int /*worker*/) {
      if (task == 1) helped = true;
      while (task == 0 && !helped && watch.seconds() < kLongestWait) {
      }
      if (task == 0) time = watch.seconds();
    });
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 10];
}

}  // namespace

TaskCosts measure_task_costs() {
  constexpr size_t kTasks = 100'000;
  TaskCosts costs;
  with_threads(2, [&] {
    const double wake = seconds_until_helped(5 * kAwakeWhileIdle);
    const double call = seconds_until_helped({});
    const Stopwatch watch;
    parallel_for(kTasks, 2, [](size_t /*task*/, int /*worker*/) {});
    if (std::max(wake, call) < kLongestWait) costs = {2 * watch.seconds() / kTasks, call, wake, true};
  });
  return costs;
}

double recorded_seconds(const TaskRecord& record) {
  double seconds = 0;
  for (const TaskRecord::Loop& loop : record.loops) {
    for (const TaskRecord::Task& task : loop.tasks) {
      for (const TaskRecord::Step& step : task) seconds += step.seconds;
    }
  }
  return seconds;
}

double replayed_seconds(const TaskRecord& record, int workers, const TaskCosts& costs) {
  return Replay(record, workers, costs).run();
}

}  // namespace sortal
