#include "kernels/base/parallel.h"

#include <hwy/cache_control.h>
#include <omp.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "kernels/base/replaced.h"
#include "kernels/base/task_record.h"

namespace sortal {
namespace {

using TaskBody = std::function<bool(size_t task, int worker)>;

// It is held for a few instructions, and a thread that slept on it would lose far more than that.
class SpinLock {
 public:
  void lock() {
    constexpr int kSpins = 200;
    for (int tries = 0; held_.load(std::memory_order_relaxed) || held_.exchange(true, std::memory_order_acquire);)
      ++tries < kSpins ? hwy::Pause() : std::this_thread::yield();
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

struct OpenLoop {
  bool lies_within(const OpenLoop* outer) const {
    const OpenLoop* loop = parent;
    while (loop != nullptr && loop != outer) loop = loop->parent;
    return loop == outer;
  }
  bool wants_help() const { return joined < threads && next.load(std::memory_order_relaxed) < tasks; }

  const TaskBody& body;
  size_t tasks;
  int threads;
  const OpenLoop* parent;  // Whose task started it.
  int owner;               // The member that started it.
  // These are guarded by the team's lock.
  int joined = 1;
  int helpers = 0;
  size_t failed_task = SIZE_MAX;
  std::exception_ptr failure = nullptr;
  alignas(64) std::atomic<size_t> next = 0;
};

class ThreadTeam;

struct TeamPlace {
  ThreadTeam* team = nullptr;
  int size = 1;
  int member = 0;
  const OpenLoop* loop = nullptr;
};

thread_local TeamPlace team_place;

// OpenMP's nested regions would each start threads of their own, and a thread that waits for OpenMP's tasks cannot
// help with those of its siblings. So one region holds the team, and its members find loops on a board.
class ThreadTeam {
 public:
  explicit ThreadTeam(int size) : members_(size), most_busy_(std::min(size, omp_get_num_procs())) {
    idle_.reserve(size);
  }

  int free_members() const { return std::max(most_busy_ - busy_.load(std::memory_order_relaxed), 0); }

  void run(OpenLoop& loop) {
    std::unique_lock lock(lock_);
    board_.push_back(&loop);
    work(loop, 0, lock);
    std::erase(board_, &loop);
    help(&loop, lock);
    lock.unlock();
    if (loop.failure) std::rethrow_exception(loop.failure);
  }

  void serve() {
    std::unique_lock lock(lock_);
    ++busy_;
    help(nullptr, lock);
  }

  void dismiss() {
    std::unique_lock lock(lock_);
    dismissed_ = true;
    while (!idle_.empty()) call(idle_.back()).notify_one();
  }

 private:
  struct alignas(64) Member {
    std::atomic<int> called = 1;
    const OpenLoop* waits_for = nullptr;
  };

  // The caller must then notify the result, which is a system call if the member sleeps.
  std::atomic<int>& call(int member) {
    std::erase(idle_, member);
    ++busy_;
    members_[member].called = 1;
    return members_[member].called;
  }

  // Those that have idled least come first, since they may still be awake.
  void call_helpers_and_unlock(const OpenLoop& loop, std::unique_lock<SpinLock>& lock) {
    std::atomic<int>* called[kHelpersCalled] = {};
    const int wanted = loop.wants_help() ? std::min({kHelpersCalled, loop.threads - loop.joined, free_members()}) : 0;
    int count = 0;
    for (size_t i = idle_.size(); i-- > 0 && count < wanted;) {
      if (loop.lies_within(members_[idle_[i]].waits_for)) called[count++] = &call(idle_[i]);
    }
    lock.unlock();
    while (count > 0) called[--count]->notify_one();
  }

  void work(OpenLoop& loop, int worker, std::unique_lock<SpinLock>& lock) {
    call_helpers_and_unlock(loop, lock);
    const OpenLoop* outer = std::exchange(team_place.loop, &loop);
    for (size_t task = loop.next++; task < loop.tasks; task = loop.next++) {
      try {
        if (!loop.body(task, worker)) loop.next = loop.tasks;
      } catch (...) {
        loop.next = loop.tasks;
        const std::lock_guard failing(lock_);
        if (task < loop.failed_task) loop.failure = std::current_exception();
        loop.failed_task = std::min(loop.failed_task, task);
      }
    }
    team_place.loop = outer;
    lock.lock();
  }

  // A member that waits for its own loop helps only with the loops inside that. Any other might keep it long after its
  // own has ended, and might need the scratch space that it holds.
  void help(const OpenLoop* own, std::unique_lock<SpinLock>& lock) {
    const int me = team_place.member;
    const int size = static_cast<int>(members_.size());
    while (own == nullptr ? !dismissed_ : own->helpers > 0) {
      const auto found = std::find_if(board_.begin(), board_.end(), [&](const OpenLoop* loop) {
        return loop->wants_help() && loop->lies_within(own);
      });
      if (found == board_.end() || busy_ > most_busy_) {
        idle(own, lock);
        continue;
      }
      OpenLoop& loop = **found;
      // Where it can, a thread keeps its number from loop to loop, and with it the memory that it touched first.
      const int worker = loop.threads >= size ? (me - loop.owner + size) % size : loop.joined;
      ++loop.joined;
      ++loop.helpers;
      work(loop, worker, lock);
      const Member& owner = members_[loop.owner];
      if (--loop.helpers == 0 && owner.called == 0 && owner.waits_for == &loop) call(loop.owner).notify_one();
    }
  }

  void idle(const OpenLoop* own, std::unique_lock<SpinLock>& lock) {
    Member& member = members_[team_place.member];
    member.waits_for = own;
    member.called = 0;
    idle_.push_back(team_place.member);
    const bool has_processor = --busy_ < most_busy_;
    lock.unlock();
    const auto until = std::chrono::steady_clock::now() + kAwakeWhileIdle;
    while (has_processor && member.called == 0 && std::chrono::steady_clock::now() < until) hwy::Pause();
    member.called.wait(0);
    lock.lock();
  }

  std::vector<Member> members_;
  const int most_busy_;  // More threads than processors would only take turns.
  SpinLock lock_;
  std::vector<OpenLoop*> board_;  // Outer loops come before their inner ones, and so get help first.
  std::vector<int> idle_;
  std::atomic<int> busy_ = 1;
  bool dismissed_ = false;
};

void run_shared_loop(size_t tasks, int threads, const TaskBody& body) {
  if (is_recording_tasks()) return record_loop(tasks, threads, body);
  if (team_place.team == nullptr) return with_threads(threads, [&] { run_shared_loop(tasks, threads, body); });
  OpenLoop loop{body, tasks, threads, team_place.loop, team_place.member};
  team_place.team->run(loop);
}

}  // namespace

void parallel_for(size_t tasks, int threads, const std::function<void(size_t, int)>& body) {
  if (threads <= 1 || tasks <= 1) {
    for (size_t task = 0; task < tasks; ++task) body(task, 0);
    return;
  }
  with_threads(threads, [&] {
    run_shared_loop(tasks, static_cast<int>(std::min<size_t>(threads, tasks)), [&](size_t task, int worker) {
      body(task, worker);
      return true;
    });
  });
}

void parallel_while(int threads, const std::function<bool(int)>& body) {
  if (threads > 1) return run_shared_loop(SIZE_MAX / 2, threads, [&](size_t, int worker) { return body(worker); });
  for (bool more = true; more;) more = body(0);
}

void with_threads(int threads, const std::function<void()>& body) {
  if (threads <= 1 || team_place.size > 1) return body();
  if (is_recording_tasks()) {
    const Replaced size(team_place.size, threads);
    return body();
  }
  ThreadTeam team(threads);
  std::exception_ptr failure;
#pragma omp parallel num_threads(threads)
  {
    team_place = {&team, threads, omp_get_thread_num()};
    if (team_place.member > 0) {
      team.serve();
    } else {
      try {
        body();
      } catch (...) {
        failure = std::current_exception();
      }
      team.dismiss();
    }
    team_place = {};
  }
  if (failure) std::rethrow_exception(failure);
}

Workers Workers::at_hand() const {
  if (count == 1 || team_place.team == nullptr || is_recording_tasks()) return *this;
  return {std::min(count, 1 + team_place.team->free_members())};
}

Workers team_workers() { return {team_place.size}; }

void release_idle_threads() {
  if (team_place.team == nullptr) omp_pause_resource_all(omp_pause_soft);
}

}  // namespace sortal
