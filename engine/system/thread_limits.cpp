#include "engine/system/thread_limits.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <sstream>
#include <vector>

namespace sortal {
namespace {

constexpr double kMebibyte = 1 << 20;
// glibc reserves this much address space for the heap of each thread.
constexpr double kHeapReserveBytes = 64 * kMebibyte;
// Of the memory that is left. The rest is for the work.
constexpr double kShareForThreads = 0.5;
// One at work, and one that OpenMP has dismissed and the kernel still counts.
constexpr int kTasksForEachThread = 2;

double openmp_stack_bytes() {
  double size = 0;
  char unit = 'k';
  if (const char* given = std::getenv("OMP_STACKSIZE")) std::istringstream(given) >> size >> unit;
  unit = static_cast<char>(std::tolower(static_cast<unsigned char>(unit)));
  if (size > 0) return size * (unit == 'b' ? 1 : unit == 'k' ? 1024 : unit == 'm' ? kMebibyte : 1024 * kMebibyte);
  pthread_attr_t attributes;
  size_t usual = 0;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &usual);
  pthread_attr_destroy(&attributes);
  return static_cast<double>(usual);
}

// The threads besides the caller's, up to `wanted`, that one limit on memory has room for. `field` is the place in
// /proc/self/statm of the pages that count against it.
int room_under(decltype(RLIMIT_AS) resource, size_t field, double bytes_besides_stacks, int wanted) {
  rlimit limit = {};
  if (::getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return wanted;
  std::array<double, 6> pages = {};
  std::ifstream usage("/proc/self/statm");
  for (double& count : pages) usage >> count;
  const double left = static_cast<double>(limit.rlim_cur) - pages.at(field) * static_cast<double>(::getpagesize());
  const double each = openmp_stack_bytes() + bytes_besides_stacks;
  return static_cast<int>(std::clamp<double>(kShareForThreads * left / each, 0, wanted));
}

// The limits on tasks are shared with other processes, so only a trial shows what is left. Its threads have small
// stacks and allocate nothing, so that they leave no memory reserved.
int tasks_that_start(int wanted) {
  constexpr size_t kTrialStackBytes = size_t{256} << 10;
  std::vector<pthread_t> started;
  started.reserve(wanted);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kTrialStackBytes);
  std::mutex gate;
  const auto wait = [](void* mutex) -> void* {
    const std::lock_guard passing(*static_cast<std::mutex*>(mutex));
    return nullptr;
  };
  gate.lock();
  int error = 0;
  for (pthread_t thread{};
       std::ssize(started) < wanted && (error = pthread_create(&thread, &attributes, wait, &gate)) == 0;) {
    started.push_back(thread);
  }
  gate.unlock();
  for (const pthread_t thread : started) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  // Any other error is about the small stack, which a program's thread-local data can outgrow.
  return error == EAGAIN ? static_cast<int>(started.size()) : wanted;
}

}  // namespace

int startable_threads(int wanted) {
  int more = room_under(RLIMIT_AS, 0, 2 * kHeapReserveBytes, wanted - 1);
  more = room_under(RLIMIT_DATA, 5, 0, more);
  static std::atomic<int> proven = 0;
  if (more > proven) {
    more = std::max<int>(proven, tasks_that_start(kTasksForEachThread * more) / kTasksForEachThread);
    proven = more;
  }
  return 1 + more;
}

}  // namespace sortal
