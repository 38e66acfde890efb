#include "engine/system/threads.h"

#include <fmt/core.h>
#include <omp.h>
#include <sched.h>
#include <sys/stat.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "engine/system/thread_limits.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

// A cpu_set_t holds 1,024 processors, and the kernel refuses a mask smaller than its own.
struct AffinityMask {
  cpu_set_t sets[8] = {};
};

// Under OMP_PROC_BIND, OpenMP has pinned this thread to the first of its places, and the process has them all.
AffinityMask process_mask() {
  AffinityMask mask;
  if (omp_get_num_places() == 0) sched_getaffinity(0, sizeof(mask.sets), mask.sets);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> processors(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, processors.data());
    for (const int processor : processors) CPU_SET_S(processor, sizeof(mask.sets), mask.sets);
  }
  return mask;
}

int process_processors() {
  const AffinityMask mask = process_mask();
  const int count = CPU_COUNT_S(sizeof(mask.sets), mask.sets);
  return count > 0 ? count : omp_get_num_procs();
}

// Version 2 keeps quota and period in one file, version 1 in two. "max" and -1 mean no quota.
std::optional<int> quota_in(const std::filesystem::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return {};
  return static_cast<int>(std::min<double>(std::ceil(quota / period), kMaxThreads));
}

std::vector<ProcessorPool> cgroup_quotas(const std::filesystem::path& root) {
  std::vector<ProcessorPool> quotas;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, path;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    // The quota of every ancestor binds too.
    for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      const std::filesystem::path folder = root / "sys/fs/cgroup" / controllers / group;
      // Containers see a group under different paths, but with one inode.
      struct stat place = {};
      if (const auto quota = quota_in(folder); quota && ::stat(folder.c_str(), &place) == 0) {
        quotas.push_back({fmt::format("cgroup {} {}", place.st_dev, place.st_ino), *quota});
      }
      if (group.empty()) break;
    }
  }
  return quotas;
}

}  // namespace

std::vector<ProcessorPool> processor_pools(const std::filesystem::path& root) {
  std::vector<ProcessorPool> pools = cgroup_quotas(root);
  const AffinityMask mask = process_mask();
  if (CPU_COUNT_S(sizeof(mask.sets), mask.sets) > 0) {
    pools.push_back({std::string(reinterpret_cast<const char*>(mask.sets), sizeof(mask.sets)),
                     CPU_COUNT_S(sizeof(mask.sets), mask.sets)});
  }
  return pools;
}

std::optional<int> cgroup_processors(const std::filesystem::path& root) {
  std::optional<int> least;
  for (const ProcessorPool& quota : cgroup_quotas(root))
    least = std::min(least.value_or(kMaxThreads), quota.processors);
  return least;
}

int settle_threads(std::optional<int> requested) {
  int threads = std::min(process_processors(), kMaxThreads);
  if (requested) {
    if (*requested < 1 || *requested > kMaxThreads) {
      throw UsageError(
          fmt::format("{} takes a number from 1 to {}, not {}", spelled("threads"), kMaxThreads, *requested));
    }
    return startable_threads(*requested);
  }
  threads = std::min(threads, cgroup_processors().value_or(threads));
  for (const char* name : {"SLURM_CPUS_PER_TASK", "OMP_NUM_THREADS"}) {
    const char* text = std::getenv(name);
    const long limit = text == nullptr ? 0 : std::strtol(text, nullptr, 10);
    if (limit > 0 && limit < threads) threads = static_cast<int>(limit);
  }
  return startable_threads(threads);
}

}  // namespace sortal
