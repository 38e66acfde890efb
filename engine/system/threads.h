// How many threads a run uses.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace sortal {

inline constexpr int kMaxThreads = 1024;

// The number requested, or else the least of the affinity mask, the cgroup quota, SLURM_CPUS_PER_TASK and
// OMP_NUM_THREADS. It gives no more than startable_threads().
int settle_threads(std::optional<int> requested = {});

// Some processors, or as much time, that all the processes of one machine with the same `name` have between them.
struct ProcessorPool {
  std::string name;
  int processors = 1;
};

// This process's affinity mask, and the quota of each control group that it is in. `root` is the file system's.
std::vector<ProcessorPool> processor_pools(const std::filesystem::path& root = "/");

// The processors' worth of time that this process's control groups allow, rounded up. `root` is the file system's.
std::optional<int> cgroup_processors(const std::filesystem::path& root = "/");

}  // namespace sortal
